"""From a request to a checked plan: parameters, experiments and where a run goes."""

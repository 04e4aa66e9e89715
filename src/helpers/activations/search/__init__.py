"""The genome, its evolution with DEAP, and the searches that a run compares."""

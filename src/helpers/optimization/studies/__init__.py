"""The experiments of the two optimization notebooks: trials, tuning, ablations and checks."""

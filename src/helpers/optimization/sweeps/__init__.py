"""Many runs as tidy tables: `sweep`, and the tuning, ranking and checking of its results."""

"""Times evobook beside its peers: `python -m benchmarks [group ...]`."""

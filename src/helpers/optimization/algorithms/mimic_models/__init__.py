"""The tree-shaped distributions that MIMIC fits and samples, one per kind of variable."""

"""What runs a search: compiled code, mlrose-hiive, or a loop in plain Python."""

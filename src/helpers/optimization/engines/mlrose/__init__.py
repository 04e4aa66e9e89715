"""mlrose-hiive as a second engine."""

"""Moves, crossovers and selections, each known by a name."""

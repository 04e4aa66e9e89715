"""Formulas: parse, simplify, tabulate and export them."""

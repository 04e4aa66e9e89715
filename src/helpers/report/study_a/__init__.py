"""Figures, tables, sentences and claims of the study of evolved activation functions."""

from .verdicts import claims

__all__ = ["claims"]

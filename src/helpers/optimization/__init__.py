"""Randomized optimization: problems, algorithms, and `optimize`, which runs one on the other."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

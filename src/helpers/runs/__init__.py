"""Everything between a user and a notebook: parameters, run folders, the cache and workers."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

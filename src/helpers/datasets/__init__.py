"""Bundled, downloaded and users' data sets, with their splits and scaling."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

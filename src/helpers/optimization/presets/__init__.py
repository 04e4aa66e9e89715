"""Other libraries' settings and operators, as algorithms of ours."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["abagail", "mlrose"])

"""Study A: evolve activation functions, and score them by training networks."""

import os

import lazy_loader

os.environ.setdefault("KERAS_BACKEND", "jax")  # read when Keras is first imported
# Several runs may share one GPU, and JAX would otherwise take most of its memory at once.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Find out whether this machine has an accelerator, without importing Keras."""

import os

# Several runs may share one GPU, and JAX would otherwise take most of its memory at once.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax


def has_accelerator() -> bool:
    return jax.default_backend() != "cpu"

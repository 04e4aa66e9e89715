"""Keras on JAX, set up once. Everything in this package takes both from here."""

import warnings

import keras

from helpers.activations.devices import jax
from helpers.runs import cache_folder

__all__ = ["jax", "keras"]


def keep_compiled_code() -> None:
    """Store compiled programs on disk, unless the caller has chosen a place for them."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        # An entry that cannot be read or written is compiled again, which is all that is needed.
        warnings.filterwarnings("ignore", "Error (read|writ)ing persistent compilation cache")

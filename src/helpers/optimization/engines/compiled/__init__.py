"""What compiled code stands on. No other folder imports numba or llvmlite.

Much of what it uses is not numba's public interface, so pyproject.toml allows only the minor
version that is tested. Before allowing another, run tests/optimization and check these:

compiling.py
    `_nrt=False` and the `no_*_wrapper` options: no reference counts, and no unused wrappers.
    `FunctionCache`, its `_impl`, and a dispatcher's `_cache`: a disk cache named by contents.
    `magic_tuple`: the processor that code is compiled for.
snapshots.py
    A dispatcher's `targetoptions`, `locals` and `_can_compile`: to compile a function afresh.
    An intrinsic's `_defn`: its source. `builtin_registry`: which functions have an `@overload`.
    `_reduce_states` and `custom_reduce`: to pickle a function under a name for its contents.
kernel.py
    The calling convention and the layout of arrays: to call any compiled function by its address.
    `get_python_api`: to call Python from a compiled loop, for the clock, Ctrl-C and a fitness.
lanes.py
    A type of its own with a data model, and LLVM's vector instructions: networks in SIMD.
words.py
    LLVM's bit counts, vector selects and 128-bit products: 64 bits of a state at a time.
"""

"""What the compiled code stands on: a disk cache, function pointers, random numbers and SIMD."""

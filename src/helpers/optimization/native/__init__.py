"""What compiled functions, ours and users', call in place of NumPy: random numbers."""

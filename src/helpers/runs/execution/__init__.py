"""Carrying out a plan: the kernel, the notebook, and the run as a notebook sees it."""

"""The maintainers' scripts, which `make docs` runs."""

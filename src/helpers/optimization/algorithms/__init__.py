"""One algorithm per file. The file name is the name that `make_algorithm` takes."""

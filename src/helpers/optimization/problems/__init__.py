"""One problem per file. The file name is the name that `make_problem` takes."""

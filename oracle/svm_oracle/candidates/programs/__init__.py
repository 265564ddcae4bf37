"""Programs in other languages: the protocol, and the command lines of LIBSVM and LIBLINEAR."""

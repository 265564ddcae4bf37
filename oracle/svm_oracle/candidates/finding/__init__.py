"""Working out which definition of a file is the solver, and how to call and read it, as an adapter."""

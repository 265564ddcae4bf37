"""Other problems that a solver may really solve, and the search among them."""

"""From a saved model to the problems that it should solve, and its answer to each."""

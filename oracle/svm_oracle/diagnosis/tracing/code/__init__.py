"""Reading, rewriting and running the code of a candidate. Nothing here interprets a value."""

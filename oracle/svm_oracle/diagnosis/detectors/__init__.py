"""Each reads the facts and returns causes. None changes anything."""

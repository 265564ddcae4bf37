"""Child processes: starting them, timing them and ending them."""

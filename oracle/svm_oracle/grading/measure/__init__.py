"""How far one answer is from the optimum, and whether its outputs agree."""

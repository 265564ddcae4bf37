"""Ways to put one problem twice that must not change f."""

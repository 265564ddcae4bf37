"""Many submissions, scored on the same cases."""

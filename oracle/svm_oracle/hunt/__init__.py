"""The old home of `hunting`, until the export points there."""

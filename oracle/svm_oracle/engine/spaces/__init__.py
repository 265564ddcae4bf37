"""Feature spaces: each evaluates Σβᵢφ(xᵢ) in floats with a proved error, and exactly."""

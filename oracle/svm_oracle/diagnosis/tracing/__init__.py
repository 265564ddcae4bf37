"""From a wrong answer to the lines of Python that made it wrong. See docs/tracing.md."""

"""From a guess to a proof."""

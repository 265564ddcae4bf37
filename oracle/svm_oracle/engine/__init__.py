"""Floating point proposes a solution; exact or ball arithmetic proves it."""

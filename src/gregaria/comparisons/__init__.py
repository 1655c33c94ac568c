"""Contrasts, regressions and experiments."""

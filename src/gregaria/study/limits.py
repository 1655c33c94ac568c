"""Limits on chains, apart from their settings so that a chain job need not import pydantic."""

MOST_CHAINS = 1000
MOST_DRAWS = 100_000  # a chain

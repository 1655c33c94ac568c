"""Models of who takes part in events."""

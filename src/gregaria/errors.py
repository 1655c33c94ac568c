"""Failures that the user can mend, shown as a message and never as a traceback."""


class GregariaError(ValueError):
    """A mistake in the input or the settings. The message names the cause and the remedy."""

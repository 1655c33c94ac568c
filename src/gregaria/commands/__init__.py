"""What each command-line command does."""

from pathlib import Path

# In a checkout these are links to the top level; a wheel carries copies.
BUNDLED = Path(__file__).parents[1] / "bundled"

"""What each command-line command does."""

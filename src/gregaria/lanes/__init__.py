"""Vector values, keyed random numbers and cached compilation. Knows nothing of animals."""

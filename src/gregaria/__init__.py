"""Infer the rules behind animal groups."""

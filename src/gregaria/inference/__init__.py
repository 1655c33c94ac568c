"""Annealing, proposals and chains. Knows a simulator and a prior, not animals or files."""

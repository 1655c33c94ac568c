"""Convergence, modes, predictive checks and calibration."""

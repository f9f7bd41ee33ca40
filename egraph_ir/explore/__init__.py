"""Equivalence, explanations and pictures."""

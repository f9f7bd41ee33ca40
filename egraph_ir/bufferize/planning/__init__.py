"""Deciding where each tensor lives, what is copied, and where the memory comes from."""

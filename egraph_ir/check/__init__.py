"""The reference interpreter, and the checks that stand on it."""

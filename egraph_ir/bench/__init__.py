"""Comparing extractors and costs."""

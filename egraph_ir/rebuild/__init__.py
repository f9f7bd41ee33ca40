"""From an extractor's choice back to IR."""

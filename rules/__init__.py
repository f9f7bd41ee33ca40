"""The rule library: egglog files by family."""

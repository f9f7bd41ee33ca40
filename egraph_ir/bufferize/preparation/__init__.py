"""Rewriting a function on tensors into the few kinds of op, and the order, that planning works on."""

"""What ops do with tensors, when each tensor is live, and which places in memory overlap."""

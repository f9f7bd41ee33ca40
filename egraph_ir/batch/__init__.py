"""Finding inputs, running workers and writing outputs."""

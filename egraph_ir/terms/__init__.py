"""From IR to terms, through egglog, to a priced graph."""

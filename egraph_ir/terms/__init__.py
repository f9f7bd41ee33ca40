"""From IR to terms, through egglog, to an e-graph of plain values."""

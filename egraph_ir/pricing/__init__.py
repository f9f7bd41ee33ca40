"""The ways to compute each class of an e-graph, what each costs, and the choice among them."""

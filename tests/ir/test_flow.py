"""Dominance between blocks."""

import random

import networkx
import pytest

from egraph_ir.ir.flow import dominator_tree
from egraph_ir.ir.nodes import Block, Op


@pytest.mark.parametrize("seed", range(4))
def test_dominators_are_those_of_networkx(seed):
    draw = random.Random(seed)
    for count in [*range(2, 14)] * 20:
        blocks = [Block([], [Op("cf.br")]) for _ in range(count)]
        jumps = [(draw.choice(blocks[:n]), blocks[n]) for n in range(1, count)]
        jumps += [(draw.choice(blocks), draw.choice(blocks[1:])) for _ in range(draw.randrange(count))]
        for block in blocks:
            block.terminator.successors = [target for source, target in jumps if source is block]
        tree = dominator_tree([blocks[0], *draw.sample(blocks[1:], count - 1)])
        parents = networkx.immediate_dominators(networkx.DiGraph(jumps), blocks[0])
        found = {child: parent for parent, children in tree.items() for child in children}
        assert found == {block: parents[block] for block in blocks[1:]}

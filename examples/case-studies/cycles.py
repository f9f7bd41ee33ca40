"""Rough cycles for each op."""

PRICES = {
    "arith.constant": 0,
    "arith.mul": 4,
    "arith.div": 25,
    "math.sqrt": 20,
    "math.powf": 100,
    "func.call": 20,
}


def cycles(op):
    return op.runs * next((price for start, price in PRICES.items() if op.name.startswith(start)), 1)

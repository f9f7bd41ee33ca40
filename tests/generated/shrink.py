"""Making a failing program smaller, one edit at a time."""

import time

from egraph_ir.errors import Error
from egraph_ir.ir.attributes import Array
from egraph_ir.ir.nodes import Value, walk
from egraph_ir.ir.reader import read
from egraph_ir.ir.table import is_removable
from egraph_ir.ir.types import Signature
from egraph_ir.ir.writer import InvalidOutput, write


def _blocks(function):
    return [block for op in walk(function) for region in op.regions for block in region]


def _replace(function, old, new):
    for op in walk(function):
        op.operands = [new if operand is old else operand for operand in op.operands]


def _edits(function):
    """Functions that each make one change. They are listed in the same order for the same text."""
    last = next(block.terminator for block in function.regions[0] if block.terminator.name == "func.return")

    def return_only(values):
        last.operands = values

    def as_argument(value):
        function.body.args.append(new := Value(value.type))
        _replace(function, value, new)

    for position, value in enumerate(last.operands if len(last.operands) > 1 else ()):
        yield lambda value=value: return_only([value])
        yield lambda position=position: last.operands.pop(position)
    for block in _blocks(function):
        for op in reversed(block.ops[:-1]):
            if not op.results:
                yield lambda block=block, op=op: block.ops.remove(op)
            for result in op.results if op.operands or op.regions else ():
                if block is function.body and last.operands != [result]:
                    yield lambda result=result: return_only([result])
                yield lambda result=result: as_argument(result)
                for operand in op.operands:
                    if operand.type == result.type:
                        yield lambda result=result, operand=operand: _replace(function, result, operand)


def _tidy(function):
    """Drop unused ops and arguments, and bring the signature up to date."""
    while True:
        used = {operand for op in walk(function) for operand in op.operands}
        dead = [
            (block, op)
            for block in _blocks(function)
            for op in block.ops
            if op.results
            and not used.intersection(op.results)
            and (is_removable(op) or op.name == "func.call")
        ]
        if not dead:
            break
        for block, op in dead:
            block.ops.remove(op)
    args = function.body.args
    attrs = [*function.attrs.get("arg_attrs", Array(())).items, *[{}] * len(args)]
    function.attrs["arg_attrs"] = Array(tuple(one for one, arg in zip(attrs, args) if arg in used))
    args[:] = [arg for arg in args if arg in used]
    returned = next(op for op in walk(function) if op.name == "func.return").operands
    function.attrs["function_type"] = Signature(tuple(x.type for x in args), tuple(x.type for x in returned))


def _edited(text, number):
    """The text after its edit with this number, or None if it has fewer."""
    module = read(text)
    function = list(module.functions())[-1]
    edits = list(_edits(function))
    if number >= len(edits):
        return None
    edits[number]()
    _tidy(function)
    called = {op.attrs[key].name for op in walk(module.op) for key in ("callee", "name") if key in op.attrs}
    module.op.body.ops = [op for op in module.op.body.ops if op is function or op.attrs["sym_name"] in called]
    try:
        return write(module)
    except (InvalidOutput, Error, KeyError):  # an edit may leave a use before its definition
        return text


def shrink(text, still_fails, seconds=20):
    """A program with as few ops as these edits reach, of which `still_fails` holds."""
    text, number, changed = write(read(text)), 0, False
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        candidate = _edited(text, number)
        if candidate is None and not changed:
            break
        if candidate is None:
            number, changed = 0, False
        elif _size(candidate) < _size(text) and still_fails(candidate):
            text, changed = candidate, True
        else:
            number += 1
    return text


def _size(text):
    return text.count("\n"), len(text)

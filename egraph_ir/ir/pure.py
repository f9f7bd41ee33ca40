"""Pure ops that only a user's rules look into: which they are, and how one is spelled and made again.

The spelling is MLIR's generic form less the operands, so it means the same in every module.
"""

from __future__ import annotations

import fnmatch
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from egraph_ir.ir.attributes import Handle, spelled
from egraph_ir.ir.bindings import ir, nested_ops
from egraph_ir.ir.decode import Decoder
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.reader import I32_ARRAYS, read_op
from egraph_ir.ir.types import Signature, Type, is_tensor

CALL = "func.call"
DIALECTS = ("stablehlo", "chlo", "tosa")  # whose ops are pure, but for those below
_EFFECTS = re.compile(
    r"stablehlo\.(after_all|all_.*|async_.*|collective_.*|composite|create_token|cross-replica-sum"
    r"|custom_call|infeed|optimization_barrier|outfeed|partition_id|recv|reduce_scatter|replica_id|rng|send"
    r"|while)|tosa\.(custom|variable.*|while_loop)"
)
_LARGEST = 100  # elements of a constant that is spelled out
STRING = r'"(?:[^"\\]|\\.)*"'
_OUTER = "<<UNKNOWN SSA VALUE>>"
_CALLS_WITH = " with "  # before a call's operand types, if they are tensors: a callee takes no other sizes


@dataclass(frozen=True)
class Purity:
    """`globs` name the user's own ops, and with `@` functions. `sought` has a rule's place for each op."""

    globs: tuple[str, ...] = ()
    sought: Mapping[str, str] = field(default_factory=dict)

    def holds_for(self, op: Op) -> bool:
        """For a foreign op or a call. A registered op with a discardable attribute stays where it is."""
        if op.tags or op.successors:
            return False
        if op.foreign is None:
            return op.name == CALL and self._has(f"@{op.attrs['callee'].name}")
        is_known = op.name.partition(".")[0] in DIALECTS
        if not (self._has(op.name) or (is_known and not _has_effects(op.foreign))):
            return False
        return not op.foreign.context.is_registered_operation(op.name) or not split(_generic(op))[2]

    def is_sought(self, op: Op) -> bool:
        """Whether a rule names an op that the table defines, but that has no constructor."""
        return op.name in self.sought

    def _has(self, name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, glob) for glob in self.globs)


def _has_effects(source: Any) -> bool:
    names = (op.name for op in (source, *nested_ops(source)))
    return any(_EFFECTS.fullmatch(name) or name.partition(".")[0] not in DIALECTS for name in names)


def spell_types(types: Sequence[Type]) -> str:
    return ", ".join(map(str, types))


def _context() -> Any:
    context = ir.Context(load_on_create_dialects=[])
    context.allow_unregistered_dialects = True
    context.enable_multithreading(False)
    return context


@functools.lru_cache(maxsize=4096)
def read_types(text: str) -> tuple[Type, ...]:
    """Raises `ir.MLIRError` if the text is no list of types."""
    signature = Decoder().type(ir.Type.parse(f"() -> ({text})", _context()))
    assert isinstance(signature, Signature)
    return signature.results


def spell_attributes(op: Op) -> str:
    """The properties, regions and attributes of an op. A value that a region captures is `%outerN`."""
    if op.foreign is not None:
        return " ".join(filter(None, split(_generic(op))))
    entries = (
        f"{key} = {spelled(value).replace('i64', 'i32') if key in I32_ARRAYS else spelled(value)}"
        for key, value in op.attrs.items()
    )
    text = f"<{ir.Attribute.parse('{' + ', '.join(entries) + '}', op.loc.context)}>" if op.attrs else ""
    types = [operand.type for operand in op.operands]
    return text + (_CALLS_WITH + spell_types(types)) * (op.name == CALL and any(map(is_tensor, types)))


def is_abridged(attributes: str) -> bool:
    """Whether the spelling leaves data out, so that two different ops may share it."""
    return "dense_resource<" in attributes or "distinct[" in attributes


def identity(op: Op, attributes: str) -> Any:
    """What tells ops apart whose spelling is abridged."""
    source = op.foreign
    if source is None or len(source.regions) or not source.context.is_registered_operation(op.name):
        return op
    try:
        values = [Handle(source.attributes[key]) for key in source.attributes]
    except TypeError:  # the bindings cannot hand over complex elements
        return op
    resources = (x for x in values if not isinstance(x.attribute, ir.DenseElementsAttr))
    return op if any("__elided__" in spelled(x) for x in resources) else (attributes, *values)


def _generic(op: Op) -> str:
    """What follows the operands. A copy is printed, or MLIR would number all the function's values."""
    copy = op.foreign.clone(False).operation
    text = copy.get_asm(print_generic_op_form=True, use_local_scope=True, large_elements_limit=_LARGEST)
    text = re.sub(r"\n\s*", " ", text.strip())
    start = re.search(rf"{STRING}\([^()]*\) *", text)
    assert start
    numbers = itertools.count()
    return re.sub(
        f"{STRING}|({_OUTER})",
        lambda found: f"%outer{next(numbers)}" if found[1] else found[0],
        text[start.end() :],
    )


def split(text: str) -> tuple[str, str, str]:
    """The properties, the regions and the attributes at the start of a text."""
    found = []
    for opening, closing in ("<>", "()", "{}"):
        end = depth = 0
        for token in re.finditer(rf"{STRING}|->|>=|<=|[<>(){{}}]", text) if text[:1] == opening else ():
            if not (depth := depth + (token[0] == opening) - (token[0] == closing)):
                end = token.end()
                break
        found.append(text[:end])
        text = text[end:].lstrip()
    return found[0], found[1], found[2]


def operand_types(attributes: str) -> tuple[Type, ...]:
    """The types that the op insists on, or none."""
    rest = attributes.removeprefix(" ".join(filter(None, split(attributes))))
    return read_types(rest.removeprefix(_CALLS_WITH)) if rest else ()


def build(name: str, attributes: str, operands: Sequence[Value], types: str, loc: Any) -> Op:
    """The op with this spelling, in the context of `loc`. Raises `ir.MLIRError` if it is not valid."""
    if name == CALL:  # MLIR would look for the callee
        attrs = Decoder().attribute(ir.Attribute.parse(split(attributes)[0][1:-1] or "{}", loc.context))
        return Op(name, operands, read_types(types), attrs, loc=loc)
    captured = sum(bool(found[1]) for found in re.finditer(rf"{STRING}|(%outer\d)", attributes))
    own = operands[: len(operands) - captured]
    names = [f"%own{n}" for n in range(len(own))] + [f"%outer{n}" for n in range(captured)]
    arguments = ", ".join(f"{one}: {value.type}" for one, value in zip(names, operands))
    attributes = " ".join(split(attributes))
    signature = f"({spell_types([value.type for value in own])}) -> ({types})"
    line = f"{spelled(name)}({', '.join(names[: len(own)])}) {attributes} : {signature}"
    text = f'"egraph_ir.holder"() ({{ ^entry({arguments}): {line} "egraph_ir.end"() : () -> () }}) : () -> ()'
    holder = ir.Operation.parse(text, context=loc.context).operation
    source = holder.regions[0].blocks[0].operations[0].operation
    for inner in (source, *nested_ops(source)):
        inner.location = loc
    op = read_op(source)
    op.operands = list(operands)
    if op.foreign is not None:
        op.attrs = {"holder": holder}  # it owns the op, and must live as long as any copy of this
    return op


def mistake_in(name: str, attributes: str, types: str) -> str | None:
    """What is wrong with a spelling, whatever the operands are."""
    context, (properties, _, discardable) = _context(), split(attributes)
    try:
        read_types(types)
        operand_types(attributes)
        for text in filter(None, (properties[1:-1], discardable)):
            ir.Attribute.parse(text, context)
        context.get_dialect_descriptor(name.partition(".")[0])
    except ir.MLIRError as error:
        return f"cannot read the types or attributes of '{name}': {error.error_diagnostics[0].message}"
    except ValueError:  # a dialect of the user's own
        return None
    return None if context.is_registered_operation(name) else f"there is no op '{name}'"


class Attributes(Mapping[str, Any]):
    """An op's attributes as Python's numbers, strings, tuples and dicts, or else as MLIR's text.

    Most costs never ask, so they are read late.
    """

    __hash__ = object.__hash__

    def __init__(self, spelling: Callable[[], str] = str) -> None:
        self._spelling = spelling

    def __getitem__(self, key: str) -> Any:
        return _read_attributes(self._spelling())[key]

    def __iter__(self) -> Iterator[str]:
        return iter(_read_attributes(self._spelling()))

    def __len__(self) -> int:
        return len(_read_attributes(self._spelling()))

    def __repr__(self) -> str:
        return repr(dict(self))


def attributes_of(op: Op) -> Attributes:
    return Attributes(functools.partial(spell_attributes, op))


@functools.lru_cache(maxsize=1024)
def _read_attributes(text: str) -> dict[str, Any]:
    (properties, _, discardable), found = split(text), dict[str, Any]()
    for part in filter(None, (properties[1:-1], discardable)):
        value = _plain(ir.Attribute.parse(part, _context()))
        found |= value if isinstance(value, dict) else {}
    return found


def _plain(attribute: Any) -> Any:
    match attribute:
        case ir.BoolAttr() | ir.IntegerAttr() | ir.FloatAttr() | ir.StringAttr() | ir.FlatSymbolRefAttr():
            return attribute.value
        case ir.UnitAttr():
            return True
        case ir.ArrayAttr():
            return tuple(map(_plain, attribute))
        case ir.DictAttr():
            names = (attribute[index].name for index in range(len(attribute)))
            return {name: _plain(attribute[name]) for name in names}
    return tuple(attribute) if str(attribute).startswith("array<") else str(attribute)

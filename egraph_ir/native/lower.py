"""From memref form to LLVM IR, by the passes in the IREE wheel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import all_ops, ir, place, run_passes, to_llvm_ir, without_op_classes
from egraph_ir.ir.decode import Decoder
from egraph_ir.ir.writer import materialize
from egraph_ir.native import helpers
from egraph_ir.native.symbols import Reached
from egraph_ir.targets import KERNEL

CHECK = "egraph_ir.check"  # takes a condition, and the number of the fault if it is false
_DIALECTS = {
    *("affine", "arith", "bufferization", "builtin", "cf", "complex", "func", "index", "linalg", "llvm"),
    *("math", "memref", "scf", "ub", "vector"),
}
_REFUSED = ("bufferization.to_tensor", "bufferization.to_buffer", "vector.print")
_REFERENCES = {"func.call": "callee", "func.constant": "value", "memref.get_global": "name"}
_DIVISIONS = {f"arith.{name}{sign}i" for name in ("div", "rem", "ceildiv", "floordiv") for sign in "su"}

# The conversion takes any other external function for an import of IREE's runtime.
_EXTERNAL = "attributes {hal.import.static}"
_DECLARATIONS = [
    f"func.func private @{CHECK}(i1, i32) {_EXTERNAL}",
    f"llvm.func @malloc(i64) -> !llvm.ptr {_EXTERNAL}",
    f"llvm.func @free(!llvm.ptr) {_EXTERNAL}",
]
_TO_LOOPS = "convert-linalg-to-loops"
_TO_LLVM = """expand-strided-metadata, affine-expand-index-ops, lower-affine, convert-scf-to-cf,
    iree-convert-to-llvm, reconcile-unrealized-casts"""
# Passes that only a program with such an op pays for.
_FIRST = {
    "bufferization.dealloc": "bufferization-lower-deallocations",
    "affine.delinearize_index": "affine-expand-index-ops",  # it makes divisions that need a helper
    "memref.realloc": "expand-realloc",
    "memref.reshape": "memref-expand",
    "complex.": "convert-complex-to-standard",
    "vector.multi_reduction": "func.func(iree-llvmcpu-virtual-vector-lowering)",
    "vector.transfer_": "func.func(iree-codegen-vector-transfer-lowering)",
}


@dataclass
class Lowered:
    text: str
    symbols: dict[str, str]  # LLVM's name for each function and global
    faults: list[Error]  # by number; a call that ends well gives 0
    is_scheduled: bool  # each loop is a kernel's


@without_op_classes()
def lower(reached: Reached) -> Lowered:
    top, name = materialize(reached.module), reached.module.name
    with top.context, ir.Location.unknown():
        rewriter = _Rewriter(reached, top)
        try:
            names = {op.name for op in all_ops(top)}
            if first := [run for start, run in _FIRST.items() if any(one.startswith(start) for one in names)]:
                run_passes(top, ", ".join(first))
            rewriter.run()
            run_passes(top, f"{_TO_LOOPS}, {_TO_LLVM}")
        except ir.MLIRError as error:
            found = error.error_diagnostics
            where = place(found[0].location, name) if found else name
            raise Error(f"cannot be compiled: {found[0].message if found else error}", where) from None
        left = [op for op in all_ops(top) if not op.name.startswith("llvm.")]
        if left:
            op = next((op for op in left if not op.name.startswith("builtin.")), left[0])
            raise Error(f"'{op.name}' cannot be compiled", place(op.location, name))
        return Lowered(to_llvm_ir(top), rewriter.symbols, rewriter.faults, _is_scheduled(reached))


def _is_scheduled(reached: Reached) -> bool:
    others = [op for op in reached.functions.values() if op.regions[0] and KERNEL not in op.tags]
    if len(others) != 1 or len(others[0].regions[0]) > 1:
        return False
    return not any(op.regions or op.name in helpers.BODIES for op in others[0].body.ops)


class _Rewriter:
    """Takes out what the conversion would refuse or misread."""

    def __init__(self, reached: Reached, top: Any) -> None:
        self.top, self.file = top, reached.module.name
        self.body = top.regions[0].blocks[0]
        # A program may call its own function `free` or `exp`.
        defined = [name for name, op in reached.functions.items() if op.regions[0]] + list(reached.globals)
        self.symbols = {name: f"program.{number}" for number, name in enumerate(defined)}
        self.faults = [
            Error(message, self.file)
            for message in ("", "ran out of memory", "the program freed a buffer that it does not own")
        ]
        self.helpers: dict[helpers.Use, str] = {}
        self.texts = list(_DECLARATIONS)
        self.decoder = Decoder()

    def run(self) -> None:
        for op in all_ops(self.top):
            self.rewrite(op)
        declared = {op.attributes["sym_name"].value for op in self.body.operations}
        for name in helpers.IN_LIBM:
            for function, of in ((name, "f64"), (f"{name}f", "f32")):
                if function not in declared:
                    self.texts.append(f"llvm.func @{function}({of}) -> {of} {_EXTERNAL}")
        added = ir.Module.parse("\n".join(self.texts))  # its ops do not keep it alive
        for op in list(added.body.operations):
            self.body.append(op)

    def rewrite(self, op: Any) -> None:
        name = op.name
        if name.partition(".")[0] not in _DIALECTS or name in _REFUSED:
            raise Error(f"'{name}' cannot be compiled", place(op.location, self.file))
        if name in _DIVISIONS:
            self.guard_division(op)
        if name in ("func.func", "memref.global"):
            self.rename(op)
        elif key := _REFERENCES.get(name):
            symbol = op.attributes[key].value
            op.attributes[key] = ir.FlatSymbolRefAttr.get(self.symbols.get(symbol, symbol))
        elif name == "cf.assert":
            message = op.attributes["msg"].value_bytes.decode(errors="replace")
            self.check(op, op.operands[0], f"assertion failed: {message}")
            op.erase()
        elif name == "memref.assume_alignment":  # the caller's array makes no such promise
            op.result.replace_all_uses_with(op.operands[0])
            op.erase()
        elif name in helpers.BODIES:
            self.call_helper(op)

    def rename(self, op: Any) -> None:
        attributes, symbol = op.attributes, op.attributes["sym_name"].value
        if op.name == "func.func":
            # The conversion takes a public function for an entry point of IREE's.
            attributes["sym_visibility"] = ir.StringAttr.get("private")
            if not len(op.regions[0].blocks):
                attributes["hal.import.static"] = ir.UnitAttr.get()
            elif "no_inline" in attributes:  # which the conversion drops
                attributes["passthrough"] = ir.ArrayAttr.get([ir.StringAttr.get("noinline")])
        attributes["sym_name"] = ir.StringAttr.get(self.symbols.get(symbol, symbol))

    def before(self, op: Any, name: str, operands: list[Any], of: Any, **attributes: Any) -> Any:
        ir.Context.current.get_dialect_descriptor(name.partition(".")[0])
        results, at = [] if of is None else [of], ir.InsertionPoint(op)
        new = ir.Operation.create(name, results, operands, attributes, loc=op.location, ip=at)
        return None if of is None else new.result

    def integer(self, op: Any, value: int, of: Any) -> Any:
        return self.before(op, "arith.constant", [], of, value=ir.IntegerAttr.get(of, value))

    def check(self, op: Any, condition: Any, message: str) -> None:
        number = self.integer(op, len(self.faults), ir.IntegerType.get_signless(32))
        self.before(op, "func.call", [condition, number], None, callee=ir.FlatSymbolRefAttr.get(CHECK))
        self.faults.append(Error(message, place(op.location, self.file)))

    def guard_division(self, op: Any) -> None:
        """The processor would end the process."""
        divisor, i1, i64 = op.operands[1], *map(ir.IntegerType.get_signless, (1, 64))
        if isinstance(divisor.type, ir.IntegerType | ir.IndexType):
            operands, unequal = [divisor, self.integer(op, 0, divisor.type)], ir.IntegerAttr.get(i64, 1)
            self.check(op, self.before(op, "arith.cmpi", operands, i1, predicate=unequal), "division by zero")

    def call_helper(self, op: Any) -> None:
        result = op.result.type if op.results else None
        use = helpers.Use(
            op.name,
            tuple(self.decoder.type(operand.type) for operand in op.operands),
            None if result is None else self.decoder.type(result),
            op.attributes["dimension"].value if op.name == "linalg.softmax" else 0,
        )
        if helpers.needs_helper(use):
            callee = ir.FlatSymbolRefAttr.get(self.helper(use))
            value = self.before(op, "func.call", list(op.operands), result, callee=callee)
            if result is not None:
                op.result.replace_all_uses_with(value)
            op.erase()

    def helper(self, use: helpers.Use) -> str:
        if use not in self.helpers:
            symbol = self.helpers[use] = f"helper.{len(self.helpers)}"
            self.texts.append(helpers.definition(use, symbol, self.helper))
        return self.helpers[use]

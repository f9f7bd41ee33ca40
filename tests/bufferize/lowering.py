"""Bufferizing a program and checking it in one step."""

from support import assert_refines

from egraph_ir.bufferize import bufferize
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write

T = "tensor<8x8xf32>"
WRITABLE = "{bufferization.writable = true}"
READ_ONLY = "{bufferization.writable = false}"
BOUNDS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%c3 = arith.constant 3 : index"


class Lowered:
    """The memref form of `source`. Unless `runs` is off, it is checked to compute the same and leak nothing."""

    def __init__(self, source, *, results="alias", runs=True):
        result = bufferize(read(source, "in.mlir"), results=results)
        self.text, self.warnings, self.reasons = write(result.module), result.warnings, result.reasons
        self.allocations = [one.bytes for one in self.reasons if one.kind == "allocation"]
        self.copies = [one.bytes for one in self.reasons if one.kind == "copy"]
        assert self.text.count("memref.copy") + self.text.count("linalg.copy") == len(self.copies)
        if runs:
            assert "tensor." not in self.text
            assert_refines(source, self.text, results=results, trials=4)


def unary(result, name, source, out=None, of=T):
    """A named elementwise op into `out`, or into an empty tensor."""
    empty = "" if out else f"{result}_out = tensor.empty() : {of}\n"
    return (
        f"{empty}{result} = linalg.{name} ins({source} : {of}) outs({out or result + '_out'} : {of}) -> {of}"
    )


def transposed(result, source, of=T):
    return f"""{result}_out = tensor.empty() : {of}
      {result} = linalg.transpose ins({source} : {of}) outs({result}_out : {of}) permutation = [1, 0]"""

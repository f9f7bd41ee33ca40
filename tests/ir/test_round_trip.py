"""What is read and written again prints as MLIR itself prints the input."""

import pytest

from egraph_ir.ir.attributes import FLOAT_DTYPES
from egraph_ir.ir.nodes import Op, walk
from egraph_ir.ir.parse import parse
from egraph_ir.ir.reader import read
from egraph_ir.ir.source import load
from egraph_ir.ir.writer import InvalidOutput, write, write_bytecode

KEPT = {
    "module attributes": 'module @outer attributes {my.target = "cpu", my.ids = array<i32: 1, 2>} { module @inner {} }',
    "function attributes": """
        func.func private @f(tensor<?xf32> {bufferization.access = "read", my.n = 1 : ui8, my.c = [unit, @a::@b]})
            -> (i1 {my.result = {deep = 2.5 : f16, typed = "s" : i32}}) attributes {llvm.emit_c_interface}""",
    "globals": """
        memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 64}
        memref.global @unset : memref<2xf32> = uninitialized
        ml_program.global private mutable @state(dense<0> : tensor<4xi32>) : tensor<4xi32>""",
    "resources": """
        func.func @f() -> (tensor<2xi32>, tensor<2xi32>) {
          %0 = arith.constant dense_resource<weights> : tensor<2xi32>
          %1 = arith.constant dense_resource<__elided__> : tensor<2xi32>
          return %0, %1 : tensor<2xi32>, tensor<2xi32>
        }
        {-# dialect_resources: { builtin: { weights: "0x040000000100000002000000" } } #-}""",
    "encodings": """
        func.func @f(%a: tensor<?x4xf32, #my.layout<tiled, [2, 2]>>) -> tensor<4xf32, "packed"> {
          %0 = tensor.empty() : tensor<4xf32, "packed">
          return %0 : tensor<4xf32, "packed">
        }""",
    "types": """
        func.func private @f(memref<?x4xf32, strided<[?, 1], offset: ?>, 3>, memref<4xi8, affine_map<(d) -> (d * 2)>>,
            memref<*xf32, 1>, tensor<*xi1>, vector<[4]x2xf16>, vector<f32>, tuple<si8, ui8, i0>, none, complex<f64>,
            (i32) -> (() -> i1), !my.type<"a>b">, tensor<2x!quant.uniform<i8:f32, 0.5>>)""",
    "transform modules": """
        module attributes {transform.with_named_sequence} {
          transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
            %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
            transform.yield
          }
        }""",
    "unknown properties": """
        func.func @f(%x: i32) -> i32 {
          %0 = "my.op"(%x) <{mode = "fast", n = 3 : i8}> {tag} : (i32) -> i32
          return %0 : i32
        }""",
    "unknown regions that capture": """
        func.func @f(%x: i32) -> i32 {
          %y = arith.muli %x, %x : i32
          %0 = "my.region"(%x) ({
          ^bb0(%a: i32):
            %1 = arith.addi %a, %y : i32
            "my.inner"() ({ "my.use"(%1, %y, %x) : (i32, i32, i32) -> () }) : () -> ()
            cf.br ^bb1(%1 : i32)
          ^bb1(%b: i32):
            "my.yield"(%b) : (i32) -> ()
          }, {}) : (i32) -> i32
          return %0 : i32
        }""",
    "unknown terminators": """
        func.func @f(%x: i32) -> i32 {
          "my.branch"(%x)[^left, ^right] : (i32) -> ()
        ^left:
          return %x : i32
        ^right:
          "my.loop"()[^right] : () -> ()
        }""",
    "uses before definitions": '"my.use"(%0) : (i32) -> ()\n%0 = arith.constant 1 : i32',
    "tags": """
        func.func @f(%x: f32) -> f32 {
          %0 = arith.addf %x, %x fastmath<nnan> {my.id = 7, my.weights = dense<[1.0, 2.0]> : tensor<2xf32>} : f32
          return {my.last} %0 : f32
        }""",
    "complex tags and argument attributes": """
        func.func private @g(i1 {my.c = dense<(1.0, 2.0)> : tensor<complex<f32>>})
        func.func @f(%x: f32) -> f32 {
          %0 = arith.negf %x {my.c = dense<(1.0, 2.0)> : tensor<complex<f32>>} : f32
          return %0 : f32
        }""",
    "disjoint, and its absence": """
        func.func @f(%i: index, %n: index) -> (index, index) {
          %0 = affine.linearize_index disjoint [%i, %i] by (%n, 4) {my.tag} : index
          %1 = affine.linearize_index [%i, %i] by (%n, 4) {disjoint.tag} : index
          return %0, %1 : index, index
        }""",
    "affine maps": """
        func.func @f(%i: index, %n: index) -> index {
          %0 = affine.min affine_map<(d)[s] -> (-d + s * -3, (d - 1) floordiv 4, d ceildiv s, -(d mod 3) - 7)>(%i)[%n]
          return %0 : index
        }""",
    "strings that are not UTF-8": r"""
        func.func private @"caf\E9"()
        func.func @f(%c: i1) attributes {my.bytes = "\FF\00\0A\22"} {
          cf.assert %c, "d\E9j\E0 vu, déjà vu"
          call @"caf\E9"() : () -> ()
          return
        }""",
    "branches": """
        func.func @f(%n: i32, %c: i1) -> i32 {
          cf.switch %n : i32, [default: ^a(%n : i32), -1: ^b, 5: ^b]
        ^a(%x: i32):
          cf.cond_br %c weights([9, 1]), ^a(%x : i32), ^b
        ^b:
          return %n : i32
        }""",
}

FLOATS = [*FLOAT_DTYPES, "tf32", "f80", "f128"]
CONSTANTS = [
    *(f"2.0 : {name}" for name in FLOATS),
    *(f"dense<[0.5, 4.0]> : tensor<2x{name}>" for name in FLOATS),
    *["-0.0 : f32", "0x7FC00001 : f32", "0xFFF0000000000000 : f64", "4.9406564584124654E-324 : f64", "0x7FC1 : bf16"],
    *["0.1 : f32", "0.1 : f16", "0.1 : bf16", "3.40282347E+38 : f32", "dense<[0x7FC00001, -0.0]> : tensor<2xf32>"],
    *["true", "false", "-8 : i4", "-9223372036854775808 : index", f"{2**127 - 1} : i128", f"{-(2**299)} : i300"],
    *["dense<[true, false]> : tensor<2xi1>", "dense<[[1, -2], [3, 4]]> : vector<2x2xi4>", "dense<7> : tensor<i8>"],
    *[f"dense<[{2**100}, -1]> : tensor<2xi128>", "dense<> : tensor<0x3xf32>", "dense<1.5> : tensor<1000x1000xf32>"],
    *["dense<[[[3]]]> : tensor<1x1x1xindex>", "dense<1> : vector<[4]xi32>", "sparse<[[1]], [2.0]> : tensor<3xf32>"],
    *["dense<[(1.0, 2.0), (3.0, -0.0)]> : tensor<2xcomplex<f32>>", "dense<(1, 2)> : tensor<2xcomplex<i16>>"],
    f"dense<{list(range(300))}> : tensor<300xi16>",
]  # fmt: skip


def stock(source, **flags):
    return parse(load(source, "-"), "-").operation.get_asm(**flags)


@pytest.mark.parametrize("text", KEPT.values(), ids=KEPT)
def test_text_keeps(text):
    assert write(read(text)) == stock(text)


@pytest.mark.parametrize("text", KEPT.values(), ids=KEPT)
def test_the_generic_form_keeps(text):
    assert stock(write(read(text), generic=True)) == stock(text)


@pytest.mark.parametrize("text", KEPT.values(), ids=KEPT)
def test_bytecode_keeps(text):
    assert write(read(write_bytecode(read(text)))) == stock(text)


@pytest.mark.parametrize("text", KEPT.values(), ids=KEPT)
def test_each_op_and_argument_is_located_in_the_named_input(text):
    expected = stock(text, enable_debug_info=True).replace('loc("-"', 'loc("in.mlir"')
    assert write(read(text, "in.mlir"), debuginfo=True) == expected


@pytest.mark.parametrize("constant", CONSTANTS, ids=lambda constant: constant[-40:])
def test_a_constant_keeps_its_bits(constant):
    text = f"func.func @f() {{ %0 = arith.constant {constant}\n return }}"
    assert write(read(text)) == stock(text)


def test_the_inputs_own_locations_are_kept():
    text = r"""
        func.func @f(%x: f32 loc("x")) -> f32 {
          %0 = arith.negf %x : f32 loc(callsite("relu"("model.py":3:4 to 5:6) at fused<"why">["a", "b"]))
          return %0 : f32 loc("caf\E9.py":1:2)
        } loc(unknown)"""
    expected = stock(text, enable_debug_info=True).replace('loc("-"', 'loc("in.mlir"')
    assert write(read(text, "in.mlir"), debuginfo=True) == expected


def test_an_unknown_ops_captured_values_are_operands():
    module = read(KEPT["unknown regions that capture"])
    ops = {op.name: op for op in walk(module.op)}
    assert ops["arith.muli"].result in ops["my.region"].operands


def test_writing_twice_gives_the_same_text():
    module = read(KEPT["resources"] + KEPT["unknown regions that capture"].replace("@f", "@g"))
    assert write(module) == write(module)


def test_an_unreachable_block_is_dropped():
    assert "dead" not in write(read('func.func @f() { return ^unused: "my.dead"() : () -> () return }'))


def test_an_op_of_a_dialect_that_the_input_lacks_is_verified():
    module = read("func.func @f() { return }")
    next(module.functions()).body.ops.insert(0, Op("memref.dealloc"))
    with pytest.raises(InvalidOutput, match=r"memref\.dealloc"):
        write(module)


def test_ill_typed_ir_is_never_written():
    module = read(KEPT["tags"])
    next(module.functions()).body.terminator.operands.clear()
    with pytest.raises(InvalidOutput, match=r"func\.return"):
        write(module)

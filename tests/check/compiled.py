"""Running a program as stock MLIR 22 and LLVM compile it."""

from support import LLVM_BIN, stock

from egraph_ir.ir.attributes import Dense, Number
from egraph_ir.ir.elements import Elements, from_bits, to_bits
from egraph_ir.ir.types import Float, Int, Tensor, element_of

LOWERING = [
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map unknown-type-conversion=identity-layout-map",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf",
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-vector-to-llvm",
    "--convert-arith-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def _argument(name, elements, of):
    bits = to_bits(elements.values.reshape(-1), element_of(of)).tolist()
    if not isinstance(of, Tensor):
        return [f"{name} = arith.constant {Number(bits[0], of)}"]
    static = Tensor(elements.shape, of.element)
    source = f"arith.constant {Dense(tuple(bits), static)}" if bits else f"tensor.empty() : {static}"
    return [f"{name}s = {source}", f"{name} = tensor.cast {name}s : {static} to {of}"]


def _printed(name, value, of):
    """Lines that print the low and the high 64 bits of a scalar."""
    bits = Int(of.width)
    if bits == of:
        lines, same = [], value
    else:
        cast = "bitcast" if isinstance(of, Float) else "index_cast"
        lines, same = [f"{name}b = arith.{cast} {value} : {of} to {bits}"], f"{name}b"
    return [
        *lines,
        f"{name}w = arith.extsi {same} : {bits} to i256",
        f"{name}s = arith.shrsi {name}w, %c64 : i256",
        *(
            f"{name}{half}t = arith.trunci {name}{half} : i256 to i64\nvector.print {name}{half}t : i64"
            for half in "ws"
        ),
    ]


def _driver(signature, inputs, expected):
    lines = ["%c64 = arith.constant 64 : i256"]
    for position, (elements, of) in enumerate(zip(inputs, signature.inputs)):
        lines += _argument(f"%a{position}", elements, of)
    arguments = ", ".join(f"%a{position}" for position in range(len(inputs)))
    lines.append(f"%r:{len(expected)} = call @main({arguments}) : {signature}")
    for position, (elements, of) in enumerate(zip(expected, signature.results)):
        name, value = f"%e{position}", f"%r#{position}"
        indices = [f"{name}i{dim}" for dim in range(len(elements.shape))]
        lines += [f"affine.for {index} = 0 to {size} {{" for index, size in zip(indices, elements.shape)]
        if isinstance(of, Tensor):
            lines.append(f"{name} = tensor.extract {value}[{', '.join(indices)}] : {of}")
            value = name
        lines += [*_printed(name, value, element_of(of)), "}" * len(indices)]
    return "\n".join(["func.func @driver() {", *lines, "return", "}"])


def lowered(text, signature, inputs, expected):
    """The program in the LLVM dialect, with a driver that prints results of the shapes in `expected`."""
    return stock("mlir-opt", *LOWERING, text=text + _driver(signature, inputs, expected))


def compiled_results(llvm_text, types, expected):
    library = next((LLVM_BIN.parent / "lib").glob("libmlir_c_runner_utils.so*"))
    printed = stock(
        "mlir-runner", "-e=driver", "--entry-point-result=void", f"--shared-libs={library}", text=llvm_text
    )
    words = map(int, printed.split())
    numbers = (low % (1 << 64) + (high << 64) for low, high in zip(words, words))
    return [
        Elements(from_bits([next(numbers) for _ in one.values.flat], element_of(of)).reshape(one.shape))
        for one, of in zip(expected, types)
    ]

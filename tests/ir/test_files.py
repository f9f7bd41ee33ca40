"""Files as people have them give the clean file's result, or a message with the place."""

import codecs

import pytest

from egraph_ir.errors import Error
from egraph_ir.ir import limits
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write, write_bytecode

CLEAN = """\
// Déjà vu
func.func @main(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}
"""
HEADER = "// -----// IR Dump After CSE (cse) //----- //\n"


def refusal(source):
    with pytest.raises(Error) as caught:
        read(source, "in.mlir")
    return str(caught.value)


def function_with(line):
    return f"func.func @f(%x: f32, %t: tensor<4xf32>) {{\n  {line}\n  return\n}}\n"


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(CLEAN.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "\r").encode(), id="CR"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte order mark"),
        pytest.param("\ufeff" + CLEAN, id="byte order mark in a str"),
        pytest.param(codecs.BOM_UTF16_LE + CLEAN.encode("utf-16-le"), id="UTF-16 LE"),
        pytest.param(codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"), id="UTF-16 BE"),
        pytest.param(CLEAN.encode("latin-1"), id="Latin-1"),
        pytest.param(HEADER + CLEAN, id="one dump header"),
        pytest.param(write(read(CLEAN), generic=True), id="generic form"),
        pytest.param(write(read(CLEAN), debuginfo=True), id="locations"),
        pytest.param(write_bytecode(read(CLEAN)), id="bytecode"),
        pytest.param(("// " + "é" * (1 << 20) + "\n" + CLEAN).encode(), id="several blocks"),
    ],
)
def test_a_variant_reads_as_the_clean_file(source):
    assert write(read(source)) == write(read(CLEAN))


def test_a_path_may_have_spaces_and_accents(tmp_path):
    path = tmp_path / "mon modèle.mlir"
    path.write_text(CLEAN, encoding="utf-8")
    assert r'mon mod\C3\A8le.mlir":3:8' in write(read(path), debuginfo=True)


def test_a_missing_file_is_named(tmp_path):
    assert refusal(tmp_path / "none.mlir") == "in.mlir: error: cannot be read: No such file or directory"


@pytest.mark.parametrize(
    ("source", "place", "words"),
    [
        (CLEAN[:-20], "3:31", "may be cut off"),
        (CLEAN.encode("utf-16")[:-1], "1:1", "cut off"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "3:1", "binary file"),
        ("\x1b[32mmodule {}", "1:1", "colour codes"),
        (bytes(64), "1:1", "binary file"),
        (CLEAN[11:].encode("utf-16-le"), "1:2", "UTF-16 with no byte order mark"),
        (function_with("%0 = arith.addi %x, %x : f32"), "2:8", "must be signless-integer-like"),
        (function_with('%0 = arith.addi %x, %x : f32 loc("f(x)"("a.py":7:9))'), "2:8", "(from a.py:7:9)"),
        (function_with("%0 = arith.addi %x, %x : f32 loc(unknown)"), "2:8", "must be signless-integer-like"),
        (function_with("%0 = linalg.init_tensor [4] : tensor<4xf32>"), "2:8", "it is 'tensor.empty'"),
        (function_with('%0 = "linalg.init_tensor"() : () -> tensor<4xf32>'), "2:8", "it is 'tensor.empty'"),
        (function_with("%0 = addf %x, %x : f32"), "2:8", "it is 'arith.addf'"),
        ("func @f() {\n}", "1:1", "it is 'func.func'"),
        (function_with("%0 = tensor.expand_shape %t [[0, 1]] : tensor<4xf32> into tensor<2x2xf32>"), "2:40", "older MLIR"),
        (function_with("%0 = linalg.fill(%x, %t) : f32, tensor<4xf32> -> tensor<4xf32>"), "2:19", "older MLIR"),
        (function_with("%0 = arith.adf %x, %x : f32"), "2:8", "misspelled"),
        (function_with("%0 = toy.transpose %t"), "2:8", "--mlir-print-op-generic"),
        (f"{HEADER}module {{}}\n{HEADER}module {{}}", "3:1", "log of several IR dumps"),
        (f"{CLEAN}// -----\n{CLEAN}", "8:1", "--split-input-file"),
    ],
)  # fmt: skip
def test_a_bad_file_gets_its_place_and_cause(source, place, words):
    message = refusal(source)
    assert message.startswith(f"in.mlir:{place}: error: ")
    assert words in message


@pytest.mark.parametrize("length", [4, 20, -3])
def test_cut_off_bytecode_is_called_that(length):
    assert "cut off" in refusal(write_bytecode(read(CLEAN))[:length])


def nested_regions(depth):
    return "module {\n" * depth + "}\n" * depth


def test_regions_may_nest_up_to_the_limit():
    module = read(nested_regions(limits.DEEPEST_REGION))
    assert write(read(write_bytecode(module))).count("module") == limits.DEEPEST_REGION


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(nested_regions(50_000), id="regions"),
        pytest.param("func.func private @f(" + "tuple<" * 50_000, id="types"),
        pytest.param("module attributes {my.a = " + "[" * 50_000, id="attributes"),
        pytest.param("#a0 = []\n" + "".join(f"#a{n + 1} = [#a{n}]\n" for n in range(5_000)), id="aliases"),
        pytest.param(f"#map = affine_map<(d) -> ({'-' * 50_000}d)>", id="affine"),
    ],
)
def test_text_that_nests_too_deeply_is_refused(source):
    assert "which is the limit" in refusal(source)


def test_bytecode_that_nests_too_deeply_is_refused(tmp_path):
    module = ir.Module.parse(nested_regions(limits.DEEPEST_REGION + 100), ir.Context())
    module.operation.write_bytecode(str(tmp_path / "deep.mlirbc"))
    assert "regions are nested" in refusal(tmp_path / "deep.mlirbc")


def test_brackets_in_strings_comments_and_comparisons_do_not_nest():
    many = "{(<[" * 2_000
    sets = "".join(f"#s{n} = affine_set<(d) : (d <= {n}, d >= 0)>\n" for n in range(2_000))
    assert many in write(read(f'// {many}\n{sets}module attributes {{my.text = "\\"{many}"}} {{}}'))


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_FILE", 10)
    (tmp_path / "large.mlir").write_text(CLEAN, encoding="utf-8")
    assert "the file is larger than" in refusal(tmp_path / "large.mlir")

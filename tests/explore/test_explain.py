"""`egraph-ir explain`."""

import re

from egraph_ir.cli import main


def explained(tmp_path, capsys, source, *flags):
    (path := tmp_path / "in.mlir").write_text(source)
    assert main(["explain", str(path), *flags]) == 0
    return capsys.readouterr().out


def test_only_needed_rules_are_listed_and_their_savings_add_up(tmp_path, capsys):
    source = "func.func @main(%x: i32, %y: i32) -> i32 { %d = arith.xori %x, %x : i32 %r = arith.addi %y, %d : i32 return %r : i32 }"
    text = explained(tmp_path, capsys, source, "--cost", "ops")
    assert "cost 2 -> 0" in text
    assert sum(map(float, re.findall(r"saves (\S+)", text))) == 2
    assert "arith/commute" not in text


def test_a_copy_names_the_write_and_the_read_that_conflict(tmp_path, capsys):
    source = """func.func @main(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
      %u = tensor.insert %x into %t[%i] : tensor<4xf32>
      return %t, %u : tensor<4xf32>, tensor<4xf32>
    }"""
    assert re.search(
        r"copy of 16 bytes.*written at \S+in.mlir:2:\d+, read at \S+in.mlir:3:",
        explained(tmp_path, capsys, source),
    )

"""Slices as destinations: tiles that a loop reads from its initial value, and slices that overlap themselves."""

import pytest
from bufferize.lowering import BOUNDS, WRITABLE, Lowered

T, TILE = "tensor<12x12xf32>", "tensor<4x4xf32>"


def main(body):
    return f"""func.func @main(%out: {T} {WRITABLE}) -> {T} {{
      {BOUNDS}
      {body}
      return %r : {T}
    }}"""


def tile(read="4 * i, 4 * j", written="4 * i, 4 * j"):
    places = zip(("%p", "%q", "%y", "%x"), f"{read},{written}".split(","))
    offsets = "\n".join(f"{name} = affine.apply affine_map<(i, j) -> ({at})>(%i, %j)" for name, at in places)
    return f"""{offsets}
      %d = tensor.extract_slice %out[%p, %q] [4, 4] [1, 1] : {T} to {TILE}
      %v = linalg.add ins(%d, %d : {TILE}, {TILE}) outs(%d : {TILE}) -> {TILE}"""


def nested(**offsets):
    return main(f"""%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %out) -> {T} {{
      %row = scf.for %j = %c0 to %c3 step %c1 iter_args(%b = %a) -> {T} {{
        {tile(**offsets)}
        %n = tensor.insert_slice %v into %b[%y, %x] [4, 4] [1, 1] : {TILE} into {T}
        scf.yield %n : {T}
      }}
      scf.yield %row : {T}
    }}""")


def parallel(**offsets):
    return main(f"""%r = scf.forall (%i, %j) in (3, 3) shared_outs(%a = %out) -> {T} {{
      {tile(**offsets)}
      scf.forall.in_parallel {{
        tensor.parallel_insert_slice %v into %a[%y, %x] [4, 4] [1, 1] : {TILE} into {T}
      }}
    }}""")


@pytest.mark.parametrize("loop", [nested, parallel])
@pytest.mark.parametrize("at", ["4 * i, 4 * j", "8 - 4 * j, 4 * i"])
def test_a_tile_read_from_the_initial_value_is_updated_in_place(loop, at):
    assert Lowered(loop(read=at, written=at)).reasons == []


@pytest.mark.parametrize("loop", [nested, parallel])
@pytest.mark.parametrize("read", ["4 * j, 4 * i", "3 * i, 4 * j", "0, 4 * j", "4 * ((i + 2) mod 3), 4 * j"])
def test_a_tile_that_another_iteration_writes_is_read_from_the_initial_value(loop, read):
    assert 576 in Lowered(loop(read=read)).copies


def test_overlapping_tiles_are_read_from_the_initial_value():
    assert 576 in Lowered(nested(read="3 * i, 4 * j", written="3 * i, 4 * j")).copies


UPDATE = "%z = tensor.insert %v into %s[%c0] : tensor<4xf32>"
SLICE = "tensor.extract_slice %t[0] [4] [{}] : tensor<4xf32> to tensor<4xf32>"


@pytest.mark.parametrize(
    "body",
    [
        f"%s = {SLICE.format(0)}\n{UPDATE}",
        f"%k = arith.index_castui %c : i1 to index\n%s = {SLICE.format('%k')}\n{UPDATE}",
        f"""%s = scf.if %c -> tensor<4xf32> {{
          %a = {SLICE.format(0)}
          scf.yield %a : tensor<4xf32>
        }} else {{ scf.yield %t : tensor<4xf32> }}
        {UPDATE}""",
        f"""%s = {SLICE.format(0)}
        %z = linalg.add ins(%s, %x : tensor<4xf32>, tensor<4xf32>) outs(%s : tensor<4xf32>) -> tensor<4xf32>""",
    ],
    ids=["static", "dynamic", "through-a-branch", "outs"],
)
def test_a_slice_that_may_overlap_itself_is_no_destination(body):
    Lowered(f"""func.func @main(%x: tensor<4xf32>, %v: f32, %c: i1) -> f32 {{
      {BOUNDS}
      %t = arith.negf %x : tensor<4xf32>
      {body}
      %e = tensor.extract %z[%c1] : tensor<4xf32>
      return %e : f32
    }}""")

"""The benchmarks' programs allocate and write no more than they are known to."""

from pathlib import Path

import pytest
from support import figures

PROGRAMS = Path(__file__).parents[1] / "benchmarks" / "programs"
FIGURES = ("allocs", "allocated", "peak", "written")
BUDGETS = {
    "models/cnn_pad_pool": (3, 93_360, 93_280, 4_570_624),
    "models/dyn_seq_block": (15, 37_080, 15_360, 2_105_040),
    "models/gpt2_12l": (5, 40_960, 40_960, 41_935_296),
    "models/kv_decode_scatter": (1, 256, 256, 129_792),
    "models/lora": (4, 90_112, 81_920, 3_588_352),
    "models/lstm_unrolled": (2, 4_608, 4_608, 1_105_920),
    "models/mlp": (3, 34_048, 32_768, 3_383_040),
    "models/resnet18": (6, 114_264, 91_568, 13_855_680),
    "models/rope_gqa": (4, 24_576, 24_576, 2_492_672),
    "models/unet_concat": (6, 221_824, 148_096, 16_769_584),
    "tiled/conv2d_pad_relu_fuse": (1, 57_600, 57_600, 4_308_608),
    "tiled/matmul_2level": (0, 0, 0, 4_915_200),
    "tiled/matmul_dyn_peel": (0, 0, 0, 500),
    "tiled/matmul_nondiv": (0, 0, 0, 1_400_000),
    "tiled/matmul_pad": (0, 0, 0, 2_991_520),
    "tiled/mm_bias_relu_dyn_forall": (1, 100, 100, 700),
    "tiled/softmax_fuse": (1, 19_200, 19_200, 77_200),
    "tiled/stencil_time_loop": (1, 16_384, 16_384, 327_680),
    "tiled/transpose_2level": (1, 49_152, 49_152, 49_152),
}


@pytest.mark.parametrize(
    "path",
    sorted([*PROGRAMS.glob("models/*.mlir"), *PROGRAMS.glob("tiled/*.mlir")]),
    ids=lambda path: path.stem,
)
def test_a_call_stays_within_its_budget(path):
    budget, counted = BUDGETS[f"{path.parent.name}/{path.stem}"], figures(path)
    assert {name: counted[name] for name, most in zip(FIGURES, budget) if counted[name] > most} == {}

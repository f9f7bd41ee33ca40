"""The op table's rows for scalar ops, which apply elementwise to tensors and vectors."""

from egraph_ir.ir.info import OpInfo

_ROWS = (
    ("arith", "addi muli", "overflowFlags", False, True),
    ("arith", "subi shli trunci", "overflowFlags", False, False),
    ("arith", "andi ori xori minsi maxsi minui maxui", "", False, True),
    ("arith", "addui_extended mulsi_extended mului_extended", "", False, True),
    ("arith", "shrsi shrui", "isExact", False, False),
    ("arith", "divsi divui", "isExact", True, False),
    ("arith", "remsi remui ceildivsi ceildivui floordivsi", "", True, False),
    ("arith", "addf mulf minimumf maximumf minnumf maxnumf", "fastmath", False, True),
    ("arith", "subf divf remf negf extf", "fastmath", False, False),
    ("arith", "truncf", "fastmath roundingmode", False, False),
    ("arith", "cmpi", "predicate", False, False),
    ("arith", "cmpf", "predicate fastmath", False, False),
    ("arith", "select extsi extui index_cast index_castui", "", False, False),
    ("arith", "sitofp uitofp fptosi fptoui bitcast", "", False, False),
    ("index", "add mul and or xor mins maxs minu maxu", "", False, True),
    ("index", "sub shl shrs shru casts castu", "", False, False),
    ("index", "divs divu rems remu ceildivs ceildivu floordivs", "", True, False),
    ("index", "cmp", "pred", False, False),
    ("math", "absi ctlz cttz ctpop ipowi", "", False, False),
    ("math", "absf ceil floor round roundeven trunc copysign fma sqrt rsqrt cbrt", "fastmath", False, False),
    ("math", "exp exp2 expm1 log log2 log10 log1p powf fpowi erf erfc clampf", "fastmath", False, False),
    ("math", "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh", "fastmath", False, False),
    ("math", "isnan isinf isfinite isnormal", "fastmath", False, False),
)

ELEMENTWISE = [
    OpInfo(f"{dialect}.{name}", attributes=attributes, elementwise=True, traps=traps, commutative=commutative)
    for dialect, names, attributes, traps, commutative in _ROWS
    for name in names.split()
]

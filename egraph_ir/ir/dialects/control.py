"""The builtin, func, scf and cf dialects. `ir/flow.py` says how values pass through their ops."""

from egraph_ir.ir.info import Effects, define

PURE, READS, NESTED, ANY, TERMINATOR = Effects

define("builtin.module", ANY, "sym_name sym_visibility")

define("func.func", ANY, "sym_name sym_visibility function_type arg_attrs res_attrs no_inline")
define("func.call", ANY, "callee arg_attrs res_attrs no_inline")
define("func.return", TERMINATOR)

define("scf.for", NESTED, "unsignedCmp")
define("scf.forall", NESTED, "staticLowerBound staticUpperBound staticStep mapping")
define("scf.parallel scf.while scf.if", NESTED)
define("scf.index_switch", NESTED, "cases")
define("scf.execute_region", NESTED, "no_inline")
define("scf.yield scf.condition scf.forall.in_parallel scf.reduce scf.reduce.return", TERMINATOR)

define("cf.br", TERMINATOR)
define("cf.cond_br", TERMINATOR, "branch_weights")
define("cf.switch", TERMINATOR, "case_values case_operand_segments")
define("cf.assert", ANY, "msg")

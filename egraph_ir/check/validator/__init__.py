"""Translation validation: both programs run on symbols, and Z3 decides what their terms leave open."""

from egraph_ir.check.validator.refinement import Validation, Validator

__all__ = ["Validation", "Validator"]

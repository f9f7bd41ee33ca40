"""The scalar ops as Z3 formulas, for the rule checker and the validator."""

import threading

TURN = threading.RLock()  # Z3's context serves one thread at a time

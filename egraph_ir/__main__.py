"""`python -m egraph_ir` is the `egraph-ir` command."""

import sys

from egraph_ir.cli import main

sys.exit(main())

"""Write the saturated e-graph: as egraph-serialize JSON with its prices, or as a picture."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from egraph_ir.batch.job import UsageError
from egraph_ir.batch.outputs import write_output
from egraph_ir.cli import flags, values
from egraph_ir.options import limit_warnings

EXAMPLES = """
egraph-ir export kernel.mlir -o graph.json --cost ops     # for egraph-ir extract, or another system
egraph-ir export kernel.mlir -o graph.html
egraph-ir export model.mlir -o part.svg --around %42 --classes 20
"""
FORMATS = (".json", ".dot", ".svg", ".html")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a file of MLIR, or - for standard input")
    add = parser.add_argument
    add("-o", dest="output", type=values.path, required=True, metavar="FILE", help=", ".join(FORMATS))
    add = parser.add_argument_group("pictures").add_argument
    add("--around", metavar="%NAME", help="draw the classes nearest to this value, not to the results")
    add(
        "--classes",
        type=values.positive,
        metavar="N",
        help="draw at most so many (default: 30; all for .dot)",
    )
    flags.add_cost(parser)
    flags.add_extractor(parser)
    flags.add_function(parser)
    flags.add_rules(parser)
    flags.add_limits(parser)


def run(args: Namespace) -> int:
    _check_call(args)
    from egraph_ir import display
    from egraph_ir.explore.picture import MOST_CLASSES
    from egraph_ir.explore.saturation import EGraph

    source, name = values.source(args.input)
    name = name or args.input
    graph, suffix = EGraph(source, flags.options_from(args), name), args.output.suffix.lower()
    if suffix == ".json":
        text = graph.to_json()
    else:
        is_whole = suffix == ".dot" and not args.around
        picture = graph.picture(args.around, classes=args.classes or (None if is_whole else MOST_CLASSES))
        text = picture.dot if suffix == ".dot" else picture.svg
    if suffix == ".html":
        sections = {
            "E-graph": picture._repr_html_(),
            "Result": graph.extract()._repr_html_(),
            "Growth": graph.history._repr_html_(),
        }
        text = display.page(name, (f"<h2>{title}</h2>{body}" for title, body in sections.items()))
    write_output(args.output, text.encode())
    for line in limit_warnings(name, graph.stop_reason):
        print(line, file=sys.stderr)
    return 0


def _check_call(args: Namespace) -> None:
    if args.output.suffix.lower() not in FORMATS:
        raise UsageError(f"the name of the output must end in one of {', '.join(FORMATS)}")
    if args.output.suffix.lower() == ".json" and (args.around or args.classes):
        raise UsageError("--around and --classes cut a picture; a .json file holds the whole graph")
    if args.output.resolve() in (path.resolve() for path in (Path(args.input), *flags.files_read(args))):
        raise UsageError(f"{args.output} would replace an input")

"""Write bots for a program that has no botsys: JavaScript, ONNX, scikit-learn, or a whole page."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import ROSTER, add_shared, folder

GAMES = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=folder, help="the folder to write into")
    parser.add_argument(
        "--format",
        choices=["joblib", "js", "onnx", "site"],
        help="(default: joblib, and js where scikit-learn cannot hold the whole bot)",
    )
    parser.add_argument(
        "--bot",
        action="append",
        metavar="NAME",
        help="for js, a bot to include, which may be repeated (default: all that can be); "
        "for joblib and onnx, the set of models (default: bot)",
    )
    parser.add_argument("--float32", action="store_true", help="for onnx: single precision")
    parser.add_argument(
        "--games",
        type=int,
        default=GAMES,
        metavar="N",
        help="the most games that measure the export, or 0 for none (default: %(default)s)",
    )
    add_shared(parser, *ROSTER, "rule")


def run(args: Namespace) -> None:
    from botsys.export.formats import Order, export
    from botsys.export.measuring import report
    from botsys.library.progress import messages, progress_bar
    from botsys.support.files import write_atomically

    if args.float32 and args.format != "onnx":
        args.refuse("--float32 goes only with --format onnx")
    if args.games < 0:
        args.refuse("--games must be 0 or more")
    if args.bot and args.format == "site":
        args.refuse("--bot does not go with --format site, which has all the bots")
    files, bot = export(Order(*(getattr(args, name) for name in Order._fields)))
    for name, content in files.items():
        write_atomically(args.out / name, content)
        print(args.out / name)
    with progress_bar("Measuring the export"):
        lines = [*report(bot, args.games)] if bot else []
    for line in lines:
        messages.print(line)

"""Serve the bots over HTTP, with a page to play and train them."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import add_shared, positive


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Each option can also be set in the environment, as in BOTSYS_PORT=9000. "
        "BOTSYS_ADMIN_TOKEN sets the admin token; without it one is made and shown in the link."
    )
    add = parser.add_argument
    add("--host", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=int, metavar="N", help="(default: 8000; 0 takes a free one)")
    add(
        "--mode",
        choices=["production", "training", "retrain"],
        help="serve saved models (the default), train while serving, or refit from the logs first",
    )
    add("--game", nargs="+", action="extend", help="one or more games (default: bank)")
    add_shared(parser, "models", "data", "bots", "rule")
    add("--cors-origins", nargs="+", metavar="URL", help="sites whose pages may call the API")
    add("--workers", type=positive, metavar="N", help="server processes (default: 1)")
    add("--access-log", action="store_true", default=None, help="print a line for each request")


def run(args: Namespace) -> None:
    from botsys.server.launch import serve
    from botsys.server.settings import ServerSettings, server_settings

    flags = {name: flag for name, flag in vars(args).items() if name in ServerSettings.model_fields}
    serve(server_settings(**flags))

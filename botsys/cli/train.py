"""Train a bot by self-play."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from botsys.cli.options import SETUP, add_shared, folder, keywords, positive


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Models go to --models (default: models) and logs to --data (default: data, or the folder "
        "data inside --models if that is given)."
    )
    add_shared(parser, "game", "models", "data", "bots", "seed", "workers", *SETUP)
    add = parser.add_argument
    add("--bot", default="bot", metavar="SET", help="the set of models: bot (the default) or shark")
    add("--from", dest="from_", type=folder, metavar="PATH", help="start from these models")
    add("--minutes", type=float, metavar="X", help="the wall time (3); with --resume, X more")
    add("--generations", type=int, metavar="N", help="how many follow the random bootstrap")
    add("--games", type=positive, metavar="N", help="games in each generation")
    add("--playouts", type=int, metavar="N", help="for each option; 0 learns from a value model")
    add("--learning-rate", type=float, metavar="X", help="the size of a learning step")
    add("--discount", type=float, metavar="X", help="for each later decision (1; Q-tables 0.95)")
    add("--lambda", dest="lambda_", type=float, metavar="X", help="λ of the value model's labels")
    add("--opponents", nargs="+", metavar="NAME", help="only these: bots, self, past")
    add("--rival-models", type=folder, metavar="DIR", help="theirs (default: the shipped ones)")
    add("--curriculum", choices=["learned", "fixed"], help="how opponents are picked")
    add("--preset", choices=["default", "gemp"], help="the learning recipe")
    add("--model-family", choices=["logistic", "mlp"], help="(default: logistic unless weaker)")
    add("--model-size", type=positive, metavar="N", help="a network's width (default: by the time)")
    add("--algorithm", choices=["ppo", "td", "hedge"], help="(default: by the game)")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    learners = ["self-play", "qlearning", "opponent-modeling"]
    add("--learner", choices=learners, help="the last two fill a Q-table")
    add = parser.add_argument_group("Q-tables (their --learning-rate is 0.1)").add_argument
    add("--episodes", type=positive, metavar="N", help="games in all (default: 50,000)")
    add("--save-interval", type=positive, metavar="N", help="games a snapshot (default: 1,000)")
    add("--epsilon", type=float, metavar="X", help="the chance of a random move (default: 0.3)")
    add("--epsilon-decay", type=float, metavar="X", help="its factor a game (default: 0.9995)")
    add("--epsilon-min", type=float, metavar="X", help="its floor (default: 0.01)")
    earlier = parser.add_mutually_exclusive_group().add_argument
    earlier("--resume", action="store_true", help="go on with the run in these folders, if any")
    earlier("--overwrite", action="store_true", help="delete the run in these folders first")


def run(args: Namespace) -> None:
    from botsys.library.progress import messages
    from botsys.library.runs import train

    try:
        result = train(**keywords(args))
    except KeyboardInterrupt:
        messages.print("Every finished generation is saved. Add --resume to go on.")
        raise
    announce(args.game, Path(result["models"]), result["version"])


def announce(game: str, models: Path, version: str | None, data: Path | None = None) -> None:
    command = ["botsys", "serve", "--models", str(models)]
    command += [] if game == "bank" else ["--game", game]
    command += ["--data", str(data)] if data else []
    print(f"Published {version}. Serve it with:\n  {shlex.join(command)}")

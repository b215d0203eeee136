"""Write a set's logistic models as scikit-learn estimators."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import add_shared, folder


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=folder, help="the folder for the TRAINER.joblib files")
    parser.add_argument("--bot", default="bot", metavar="SET", help="the set of models to export")
    add_shared(parser, "game", "models")


def run(args: Namespace) -> None:
    import io

    import joblib

    from botsys.bots.catalog import load_game
    from botsys.bots.definitions import plain_name
    from botsys.learning.export import estimator_of
    from botsys.learning.value import VALUE_TRAINER
    from botsys.models.registry import SHIPPED, models_at
    from botsys.support.errors import BotsysError
    from botsys.support.files import write_atomically

    models = models_at(args.models or SHIPPED, load_game(args.game).slug, plain_name(args.bot))
    policies = {name: model for name, model in models.models.items() if name != VALUE_TRAINER}
    for name, model in policies.items():
        if model.family != "logistic":
            raise BotsysError(
                f"{name} is of the {model.family} family; only logistic ones export, "
                "so train with --model-family logistic"
            )
    for name, model in policies.items():
        path, content = args.out / f"{name}.joblib", io.BytesIO()
        joblib.dump(estimator_of(model), content)
        write_atomically(path, content.getvalue())
        print(path)

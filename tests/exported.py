"""Models of every family for every kind of decision, and Node to run their exports in."""

import json
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson
import pytest
from browsing import program
from manual import ROOT
from ported_games import Medley

from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.engine.teams import Teams
from botsys.export.samples import state_vectors
from botsys.learning.actor import ActorTrainer
from botsys.learning.companion import Companion
from botsys.learning.features import each_view, patterns_of, scaling_of
from botsys.learning.network_inputs import thresholds_of
from botsys.learning.value import VALUE_TRAINER
from botsys.migrations.one_hidden_layer import from_one_hidden_layer
from botsys.migrations.result_policy import RESULT_COLUMNS, ResultTrainer
from botsys.models.encoding_file import quantised
from botsys.models.levels_file import Dial, TableLevels, write_levels
from botsys.models.lookup import LookupModel
from botsys.models.network import Network, Records
from botsys.models.registry import SHIPPED, ModelRegistry
from botsys.models.valuation import Valuation

V1 = Path(__file__).parent / "fixtures" / "v1"
FORTS = ROOT / "examples" / "forts.py"
STORED = {
    "bank": ("bank", SHIPPED),
    "released bank": ("bank", V1 / "shipped"),
    "q-table": ("bank", V1 / "qlearning"),
    "pig": ("pig", SHIPPED),
    "released logistic": (V1 / "games" / "forts.py", V1 / "logistic"),
    "released mlp": (V1 / "games" / "forts.py", V1 / "mlp"),
    "released pairwise": (V1 / "games" / "twenty.py", V1 / "pairwise"),
    "released openspiel": ("openspiel:tic_tac_toe", V1 / "openspiel"),
}
MADE_UP = {
    "patterns": (FORTS, "logistic", Valuation("win", running=True)),
    "network": (FORTS, "mlp", Valuation("score", 3.5, 12.0, running=True)),
    "table": ("openspiel:kuhn_poker", "table", Valuation("win")),
    "board": ("openspiel:connect_four", "logistic", Valuation("win", is_duel=True)),
    "teams": (
        ROOT / "examples" / "partners.py",
        "mlp",
        Valuation("win", running=True, teams=Teams(((0, 2), (1, 3)))),
    ),
    "medley": (Medley, "mlp", Valuation("win", running=True), ActorTrainer),
    "another engine": (ROOT / "examples" / "skirmish.toml", "logistic", None),
}
CASES = [*STORED, *MADE_UP]
_FOLDER = TemporaryDirectory()


@cache
def roster_for(case):
    name, *how = (STORED | MADE_UP)[case]
    if str(name).startswith("openspiel"):
        pytest.importorskip("pyspiel")
    game = load_game(name)
    folder = how[0] if case in STORED else made_up(Path(_FOLDER.name, case), game, *how)
    return Roster(game, ModelRegistry(folder))


def made_up(folder, game, family, valuation, companion=ResultTrainer):
    """A published set with random weights, and its levels."""
    trainers = (each for each in trainers_of(game) if each.model_set != "*")
    trainers = (t for t in trainers if isinstance(t, companion) or not isinstance(t, Companion))
    models = {each.name: _random_model(game, each, family) for each in trainers}
    if valuation:
        own = replace(valuation, picks_moves=valuation.is_duel or valuation.picks_moves)
        models[VALUE_TRAINER] = replace(models[VALUE_TRAINER], valuation=own)
    registry = ModelRegistry(folder)
    version = registry.save(game.slug, "bot", models, 1)
    registry.publish(game.slug, "bot", version)
    small = TableLevels(players=2, games=0, slacks=[9] * 100)
    large = TableLevels(players=4, games=0, slacks=[-3] * 50 + [0.5] * 50, lapses=[0.4] * 20)
    alone = TableLevels(players=2, games=0, slacks=[-2] * 50 + [1.5] * 50, lapses=[0.3] * 45)
    dial = Dial(tables=[small, large], policy_tables=[alone])
    write_levels(registry.folder(game.slug, "bot") / version, dial)
    return folder


def model_of(trainer, weights, family):
    """An `mlp` is a network of one hidden layer, as a file of format 1 holds it."""
    model = trainer.model(weights)
    return from_one_hidden_layer(replace(model, family=family)) if family == "mlp" else model


def _random_model(game, trainer, family):
    rng, (regions, columns, _) = np.random.default_rng(0), trainer.layout.shape
    states = state_vectors(game, game.features)
    extras = rng.integers(3, size=(len(states), len(trainer.features) - len(game.features)))
    _, terms = trainer.leading_terms(np.hstack([states, extras]), trainer.plain_terms)
    if trainer.kind in ("yes-no", "multiple-choice"):
        columns = len(RESULT_COLUMNS) * isinstance(trainer, ResultTrainer)
    elif trainer.kind == "choice" or isinstance(trainer, ActorTrainer):
        (columns,) = trainer.widths()
    fields = vars(trainer.model(np.zeros(0))) | {
        "term_scaling": scaling_of(terms[:, : 0 if family == "table" else None]),
        "column_scaling": scaling_of(rng.normal(2, 2, (9, columns))),
        "blocks": np.arange(regions) % 2,
    }
    if family == "mlp":
        lists = Records(((0, 1), (2, 3), (1, 4)), 3), Records(((1,), (2,)), 2)
        extras = {"thresholds": thresholds_of(terms, []), "records": lists}
        model = Network(**fields | {"family": "mlp"}, units=(7, 5), **extras)
    elif family == "table":
        model = LookupModel(**fields, patterns=each_view(terms))
    else:
        model = LookupModel(**fields, patterns=patterns_of(terms, trainer.boards, 600))
    model = replace(model, weights=rng.normal(0, 0.2, model.weight_count()))
    return model if family == "table" else quantised(model, 10**7)


def in_node(folder, script, given=None):
    """What a script returns. It has the folder's `bot.mjs` as `exported`, and `given`."""
    source = f"""
        import {{ readFileSync }} from "node:fs";
        import * as exported from "./bot.mjs";
        const given = JSON.parse(readFileSync(0, "utf8"));
        function attempt(work) {{
          try {{
            return work();
          }} catch (error) {{
            if (error instanceof exported.BotsysError) return {{ error: error.message }};
            throw error;
          }}
        }}
        console.log(JSON.stringify(await (async () => {{ {script} }})()));
    """
    command = [program("node"), "--input-type=module", "--eval", source]
    done = subprocess.run(command, cwd=folder, input=orjson.dumps(given), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)

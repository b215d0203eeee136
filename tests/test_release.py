"""What a release documented, and how its models answered, hold in every later one.

Each release's own code wrote these fixtures. Add to them; never regenerate them.
"""

import json
import math
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import surface
from released import transcript

from botsys import Picks, Topic, load_bot
from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.models.registry import ModelRegistry

V1 = Path(__file__).parent / "fixtures" / "v1"
V2 = V1.with_name("v2")
OFFERED = json.loads((V2 / "surface.json").read_text(encoding="utf-8"))
WHOLE_STATES = json.loads((V2 / "answers" / "whole-states.json").read_text(encoding="utf-8"))
SHIPPED_SETS = ["bank/bot", "bank/shark", "pig/bot"]


def vectors(name, release):
    return [*map(json.loads, (release / "answers" / f"{name}.jsonl").read_text().splitlines())]


def only_sound_call(state):
    """In BANK's last round, if the other call surely loses or risks a sure win."""
    rivals = [each for seat, each in enumerate(state["players"]) if seat != state["seat"]]
    after = state["players"][state["seat"]]["score"] + state["pot"]
    best, is_alone = max(each["score"] for each in rivals), all(each["banked"] for each in rivals)
    if state["round"] < state["rounds"]:
        return None
    return (
        "roll"
        if after < best
        else "bank"
        if after > best and is_alone and state["roll"] > 2
        else None
    )


def game_of(name, release):
    if name.startswith("openspiel:"):
        pytest.importorskip("pyspiel")
    return load_game(release / name) if name.endswith(".py") else name


def answers(name, models=None, release=V1):
    """For each vector of a file, the vector and today's answer. Its first line names the models."""
    about, *asked = vectors(name, release)
    game = game_of(about.pop("game"), release)
    source = {key: models or release / path for key, path in about.items()}
    bots = {bot: load_bot(bot, game, **source) for bot in {vector["bot"] for vector in asked}}
    return [(vector, bots[vector["bot"]].decide(vector["state"], seed=7)) for vector in asked]


@pytest.mark.parametrize(
    "path",
    sorted(V1.parent.glob("v*/answers/*.jsonl")),
    ids=lambda path: f"{path.parents[1].name}-{path.stem}",
)
def test_the_releases_models_answer_as_they_did(path):
    for vector, answer in answers(path.stem, release=path.parents[1]):
        if vector["bot"] == "rookie" and (call := only_sound_call(vector["state"])):
            assert answer["probabilities"][call] == 1, "the release's ~rookie threw games away"
            continue
        assert (answer["trainer"], answer["action"]) == (vector["trainer"], vector["action"])
        for pick, stored in zip(answer.get("picks", [answer]), vector["chances"], strict=True):
            assert pick["probabilities"] == pytest.approx(stored, abs=1e-6), vector


@pytest.mark.parametrize("models", WHOLE_STATES)
def test_the_releases_models_look_ahead_and_search_as_they_did(models):
    """tests/fixtures/README.md says which kind of model and search each set has."""
    stored = WHOLE_STATES[models]
    game = game_of(stored["game"], V2)
    for number, moves in enumerate(stored["games"]):
        assert transcript(game, V2 / models, stored["bots"], number, stored["most_moves"]) == moves


@pytest.mark.parametrize("model_set", SHIPPED_SETS)
def test_the_releases_curricula_answer_as_they_did(model_set):
    """No request reaches this trainer, so its one region is asked directly."""
    game, name = model_set.split("/")
    stored = json.loads((V1 / "answers" / "curricula.json").read_text())
    state, candidates = np.array(stored["states"]), np.array([stored["candidates"]])
    options, legal = [("a", "b", "c")], np.ones((1, 3), np.bool_)
    picks = Picks(Topic("curriculum-pick", "candidate"), state, options, legal, candidates)
    bot = Roster(load_game(game), ModelRegistry(V1 / "shipped")).get(name)
    assert bot.probabilities(picks) == pytest.approx(np.array(stored[model_set]), abs=1e-6)


def can_be_reached(trainer, region):
    """Whether any state of BANK or Pig falls in this region of this trainer."""
    table, stage, standing = [*region.split(", "), ""][:3]
    if trainer.endswith("BankNowTrainer"):
        # It takes a banked rival ahead and another, still in, behind.
        return (table, standing) != ("heads-up", "banking leads for sure")
    if trainer.endswith("ContinueTrainer"):
        needs_a_rival_in = "banking leads unless a rival banks too", "level", "ahead but catchable"
        # Alone in the last round, any table counts as heads-up.
        return standing not in needs_a_rival_in and (table == "heads-up" or stage != "last round")
    return True


@pytest.mark.parametrize("model_set", SHIPPED_SETS)
def test_the_vectors_cover_every_region_that_a_state_can_reach(model_set, tmp_path):
    """In a copy of the models, a region's one weight is its number, which answers give away."""
    shutil.copytree(V1 / "shipped" / model_set, tmp_path / model_set)
    regions = {}
    for path in (tmp_path / model_set).glob("*/*.model"):
        model = json.loads(path.read_text(encoding="utf-8"))
        regions[path.stem] = [*model["coefficients"]]
        for number, region in enumerate(regions[path.stem]):
            weights = np.zeros_like(model["coefficients"][region])
            weights[0, 0] = number / 100
            model["coefficients"][region] = weights.tolist()
        path.write_text(json.dumps(model))
    assert regions.pop("CurriculumPickTrainer") == ["all"]

    covered = set()
    for _, answer in answers(f"shipped-{model_set.replace('/', '-')}", tmp_path):
        trainer, (no, yes) = answer["trainer"], answer["probabilities"].values()
        covered.add((trainer, regions[trainer][round(100 * math.log(yes / no))]))
    every = (pair for trainer, own in regions.items() for pair in product([trainer], own))
    assert covered == {pair for pair in every if can_be_reached(*pair)}


def test_every_name_takes_the_arguments_that_it_took():
    now = surface.names()
    assert OFFERED["names"].keys() <= now.keys()
    for name, before in OFFERED["names"].items():
        if before is not None:
            (old_ordered, old_named), (ordered, named) = _split(before), _split(now[name])
            assert ordered[: len(old_ordered)] == old_ordered, name
            assert set(old_named) <= {*ordered, *named}, name
            added = {*ordered, *named} - {*old_ordered, *old_named}
            assert all("=" in each or each.startswith("*") for each in added), name


def _split(parameters):
    """Those that may be given in order, and those that must be named."""
    return [[*filter(None, part.split(", "))] for part in parameters.partition("*, ")[::2]]


def test_a_subclass_must_define_no_more_than_it_had_to():
    now = surface.required_methods()
    assert all(set(now[name]) <= set(then) for name, then in OFFERED["required"].items())


def test_every_flag_and_route_is_still_there(tmp_path):
    assert set(OFFERED["flags"]) <= set(surface.flags())
    assert set(OFFERED["routes"]) <= set(surface.routes(tmp_path))


@pytest.mark.parametrize("command", OFFERED["printed"])
def test_every_printed_key_is_still_there(botsys, command):
    printed = json.loads(botsys(*command.split()).stdout)
    assert set(OFFERED["printed"][command]) <= set(surface.keys(printed))

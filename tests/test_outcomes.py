"""`retrain` with no checkpoint: GEMP's logs, and fits on outcomes alone."""

import json
import random
from pathlib import Path

import pytest
from duel import DECLARATION, MULLIGAN, PLANTED, declare, state

from botsys import load_bot


def gemp_lines():
    """Random play in GEMP's two spellings. When x is 1, it pays to keep the hand and bid high."""
    rng = random.Random(1)
    for number in range(800):
        x, option, bid = rng.choice([-1, 1]), rng.choice(["Yes", "No"]), rng.randrange(5)
        decision = {"type": "IntegerAwaitingDecision", "id": 1, "text": "Bid burdens", "min": 0}
        action, won = {"type": "IntegerChoiceAction", "value": bid}, bid == 2 + 2 * x
        if number % 2:
            decision = {"type": "MultipleChoiceAwaitingDecision", "text": "Do you mulligan?"}
            decision["results"] = ["Yes", "No"]
            action = {"type": "MultipleChoiceAction", "chosenOption": option}
            won = (option == "No") == (x > 0)
        in_code = {"state": [x], "fpPlayer": True, "reward": 10 * won}
        in_docs = {"stateVector": [x], "isCurrentPlayer": True, "reward": 2 * won - 1}
        yield rng.choice([in_code, in_docs]) | {"decision": decision, "action": action}
    for unusable in ({"type": "CardsSelectionDecision"}, decision | {"text": "Go first?"}):
        yield in_code | {"decision": unusable, "action": action}


def write_gemp_log(folder, text):
    (folder / "data").mkdir(exist_ok=True)
    (folder / "data" / "duel-GempsOwnName.jsonl").write_bytes(text.encode())


def test_gemps_logs_are_learned_from_however_they_were_saved(botsys, tmp_path):
    game, lines = declare(tmp_path), list(gemp_lines())
    write_gemp_log(tmp_path, "".join(f"{json.dumps(line)}\n" for line in lines))
    clean = botsys("retrain", "--game", game)
    assert "not used: GEMP logs no cards' features for CardsSelectionDecision" in clean.stderr
    assert "not used: no multiple-choice decision" in clean.stderr
    assert "AttackTrainer is skipped" in clean.stderr
    bot = load_bot("bot", game, "models")
    for decision, *best in PLANTED[:2]:
        for x in (-1, 1):
            assert bot.decide(state(decision, x))["probabilities"][str(best[x > 0])] > 0.7

    Path(game).write_bytes(f"\ufeff{DECLARATION}".replace("\n", "\r\n").strip().encode())
    write_gemp_log(tmp_path, "\ufeff" + "\r\n\r\n".join(json.dumps(n | {"more": 1}) for n in lines))
    assert botsys("retrain", "--game", game).stdout == clean.stdout


@pytest.mark.parametrize("change", [{"reward": "high"}, {"state": [1, 2], "stateVector": [1, 2]}])
def test_a_bad_line_is_reported_by_file_and_line(botsys, tmp_path, change):
    good = next(gemp_lines())
    write_gemp_log(tmp_path, f"{json.dumps(good)}\n\n{json.dumps(good | change)}\n")
    fault = botsys("retrain", "--game", declare(tmp_path), status=1).stderr
    assert "duel-GempsOwnName.jsonl, line 3" in fault


def test_logs_of_one_class_fit_nothing(botsys, tmp_path):
    write_gemp_log(tmp_path, "\n".join(json.dumps(n | {"reward": 0}) for n in gemp_lines()))
    fault = botsys("retrain", "--game", declare(tmp_path), status=1).stderr
    assert "MulliganTrainer is skipped: one class only" in fault


def test_outcomes_that_are_noise_hardly_move_the_bot(botsys, tmp_path):
    rng, game = random.Random(2), declare(tmp_path)
    noise = (line | {"reward": rng.choice([0, 10])} for line in gemp_lines())
    write_gemp_log(tmp_path, "\n".join(map(json.dumps, noise)))
    botsys("retrain", "--game", game)
    for x in (-1, 1):
        chances = load_bot("bot", game, "models").decide(state(MULLIGAN, x))["probabilities"]
        assert chances["Yes"] == pytest.approx(0.5, abs=0.2)


def test_a_runs_logs_refit_without_its_checkpoint(botsys, tmp_path):
    botsys("train", "--game", "pig", "--generations", 4, "--games", 500, "--workers", 1)
    (tmp_path / "data" / "pig-checkpoint.json").unlink()
    botsys("retrain", "--game", "pig", "--models", "again", "--data", "data")
    flags = "--models", "again", "--games", 1000, "--workers", 1, "--json"
    assert json.loads(botsys("evaluate", "--game", "pig", *flags).stdout)["win_rate"] > 0.6

"""A person at the terminal."""

import io
import re
import signal
import subprocess

import pytest
from conftest import BOTSYS

from botsys.cli.person import understand

GAME = "play", "--seed", "4", "--num-rounds", "3", "--opponents", "threshold", "random"


@pytest.fixture
def play(botsys, monkeypatch):
    def run(typed, *arguments, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return botsys(*arguments or GAME, status=status)

    return run


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" BANK ", "bank"),
        ("ba", "bank"),
        ("bnak", "bank"),
        ("rool", "roll"),
        ("bid 10", "bid 10"),
        ("b", None),
        ("bid 1", None),
        ("bid 11", None),
        ("", None),
        ("help", None),
    ],
)
def test_typos_are_forgiven_only_where_the_meaning_is_clear(typed, meant):
    assert understand(typed, {word: word for word in ("roll", "bank", "bid 10")}) == meant


def test_what_the_person_banks_is_their_score(play):
    told = play("what?\nbnak\ny\nB\n").stdout
    offered = re.findall(r"Banking (\d+) makes it (\d+)", told)
    assert [pot for pot, _ in offered] == re.findall(r"You[^\n>]* banked (\d+)", told)
    assert len(offered) == 3  # Once a round: nobody is asked while the next roll is safe.
    assert re.search(rf"Final scores\n(.*\n)*  You +{offered[-1][1]}\n", told)
    assert told.count("Sorry") == 1


def test_enter_rolls_on(play):
    told = play("\n" * 200).stdout
    assert len(re.findall(r"bust! +nothing for .*You", told)) == 3
    assert re.search(r"You +0\n", told)


def test_a_seed_repeats_a_game(play):
    assert play("b\n" * 3).stdout == play("b\n" * 3).stdout
    unseeded = {play("b\n" * 10, "play", "--opponents", "random").stdout for _ in range(3)}
    assert len(unseeded) > 1


@pytest.mark.parametrize("typed", ["", "r\n", "q\nb\nb\nb\n"])
def test_leaving_early_is_no_failure(play, typed):
    assert play(typed).stdout.endswith("You left the game.\n")


def test_ctrl_c_leaves_cleanly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*BOTSYS, *GAME], text=True, **pipes) as process:
        next(line for line in process.stdout if "Still in" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "You left the game." in process.stdout.read()
        assert process.stderr.read() == ""


@pytest.mark.parametrize(
    ("arguments", "players"),
    [
        ("", 4),
        ("--opponents 1", 2),
        ("--num-players 6", 6),
        ("--opponents leader", 2),
        ("--opponents leader --num-players 5", 5),
    ],
)
def test_opponents_are_a_count_or_names(play, arguments, players):
    assert play("", "play", *arguments.split()).stdout.startswith(f"bank, {players} players")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--opponents 0", "2 to 20 players, not 1"),
        ("--opponents 2 --num-players 5", "contradicts"),
        ("--opponents leader random --num-players 2", "do not fit"),
        ("--opponents perfect perfect", "two players only"),
    ],
)
def test_an_impossible_table_is_refused(play, arguments, message):
    assert message in play("b\n", "play", *arguments.split(), status=1).stderr


def test_pig_is_told_throw_by_throw(play):
    told = play("r\nhold\n" * 200, "play", "--game", "pig", "--opponents", "threshold").stdout
    for name in "You", "~threshold":
        held = sum(map(int, re.findall(rf"{name} held (\d+)", told)))
        assert re.search(rf"Final scores\n(.*\n)?  {name} +{held}\n", told)


def test_a_game_with_a_board_shows_it_and_takes_only_legal_moves(play):
    pytest.importorskip("pyspiel")
    command = "play", "--game", "openspiel:tic_tac_toe", "--opponents", "random", "--seed", 0
    told = play("".join(f"{cell}\n" for cell in range(10)) * 9, *command).stdout
    cells = re.findall(r": [xo](\(\d,\d\))\n", told)
    assert len(cells) == len(set(cells)) >= 5
    assert "    ...\n" in told
    assert "Final scores" in told
    assert len(set(re.findall(r"\[(\d)\] x\(2,2\)", told))) == 1  # A square keeps its number.

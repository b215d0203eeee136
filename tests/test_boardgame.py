"""Games that were written for boardgame.io."""

import json
import random
import shlex
import shutil
import subprocess
from copy import deepcopy
from pathlib import Path

import pytest
from browsing import program
from manual import ROOT, blocks

from botsys import load_bot
from botsys.support.node import bundle

pytestmark = pytest.mark.usefixtures("short_surveys")
EXAMPLE = ROOT / "examples" / "boardgame-io"
PRODUCTION = '--define:process.env.NODE_ENV="production"'


def in_node(source, folder):
    script = bundle(source, folder, PRODUCTION)
    node = [program("node"), "--input-type=module"]
    return json.loads(subprocess.check_output(node, input=script, text=True))


@pytest.fixture(scope="module")
def library():
    program("esbuild")
    if not (EXAMPLE / "node_modules" / "boardgame.io").exists():
        pytest.skip(f"needs `npm install` in {EXAMPLE}")
    return EXAMPLE / "node_modules"


@pytest.fixture(scope="module")
def found(library):
    """The script's imports are written as from the example's folder."""
    return in_node(Path(__file__).with_name("boardgames.mjs").read_text(), EXAMPLE)


def test_phases_stages_and_invalid_moves_go_as_in_a_client(found):
    for game in found["caravan"]:
        assert game["differences"] == 0 < min(game["refused"], game["remembered"])
        assert game["names"] == ["draft passing", "bid", "tricks"]
        assert game["scores"] == [*game["gameover"]["scores"].values()]


def test_a_remembered_move_still_throws_its_dice_and_changes_its_ctx(found):
    drawn, orders = zip(*found["detours"], strict=True)
    assert [each is None for each in drawn] == [True, False, False, True, True]
    assert drawn[1] != drawn[2]
    assert orders == ("01", "01", "01", "10", "01")


def test_luck_comes_from_each_call_and_no_state_holds_a_seed(found):
    first, again, other = found["dice"]["throws"]
    assert first == again
    assert len({*first[1:], *other[1:]}) == 4
    assert first[0] != other[0]
    assert "seed" not in found["dice"]["state"]
    assert (found["dice"]["next"], found["dice"]["isOpen"]) == (1, [True, True])


def test_a_plugins_secrets_stay_secret(found):
    assert found["plugin"] == {"seen": [{"0": "swapped"}, {"0": "card 0"}], "isOpen": False}


def test_a_move_that_is_seldom_invalid_is_not_offered_again_nor_to_a_caller(found):
    assert found["rarelyInvalid"] == [[["walk"]], [["walk"]]]


def test_the_usual_forms_of_gameover_say_who_won(found):
    *known, unknown = found["endings"]
    assert known == [
        [[0, 1, 0], [1]],
        [[1, 0, 1], [0, 2]],
        [[1, 0, 0], [0]],
        [[0, 1, 1], [1, 2]],
        [[0, 0, 0], None],
        [[3, 1, 3], [2]],
        [[4, 4, 4], None],
    ]
    assert "define `ai.score" in unknown


def test_the_manual_takes_a_game_to_a_fair_opponent_in_a_browser(
    library, botsys, visit, tmp_path, monkeypatch
):
    shutil.copy(EXAMPLE / "caravan.js", tmp_path)
    (tmp_path / "node_modules").symlink_to(library)
    monkeypatch.setattr("botsys.evaluation.checks.conformance.GAMES", 4)
    monkeypatch.setattr("botsys.evaluation.checks.conformance.REPLAYED_GAMES", 2)
    monkeypatch.setattr("botsys.evaluation.checks.repeatability.REPLAYED_GAMES", 2)
    monkeypatch.setattr("botsys.export.samples.GAMES", 2)
    monkeypatch.setattr("botsys.engine.play.RANDOM_GAMES", 4)
    monkeypatch.setattr("botsys.training.examination.MOST_ENDING_GAMES", 8)
    short = {"train": ["--generations=1", "--games=24", "--workers=1"]}
    for line in blocks("boardgame-io.md", "sh")[0].splitlines():
        _, command, *flags = shlex.split(line)
        botsys(command, *flags, *short.get(command, ()))
    assert_that_hidden_cards_change_no_move(tmp_path)
    page = play_the_exported_class(tmp_path, visit)
    simulate_in_a_worker(tmp_path, page)


def assert_that_hidden_cards_change_no_move(project):
    states = in_node(
        """
        import { Client } from "boardgame.io/client";
        import { Caravan } from "./caravan.js";
        const { store } = Client({ game: { ...Caravan, seed: 1 }, numPlayers: 3, debug: false });
        const states = [];
        for (let state; !(state = store.getState()).ctx.gameover; ) {
          const { G, ctx, plugins } = state;
          const playerID = Object.keys(ctx.activePlayers ?? {})[0] ?? ctx.currentPlayer;
          states.push(structuredClone({ G, ctx, plugins, playerID }));
          const { move, args } = Caravan.ai.strategies.steady(G, ctx, playerID);
          store.dispatch({ type: "MAKE_MOVE", payload: { type: move, args, playerID } });
        }
        console.log(JSON.stringify(states));
        """,
        project,
    )
    bot, rng = load_bot("bot", project / "caravan.js", project / "models"), random.Random(0)

    def answer(state):
        return bot.decide({"position": state}, seed=1)

    def dealt_again(state, players):
        G = (state := deepcopy(state))["G"]
        piles = [G["secret"]["deck"], *(p for id in players for p in G["players"][id].values())]
        cards = rng.sample(hidden := [card for pile in piles for card in pile], len(hidden))
        for pile in piles:
            pile[:] = [cards.pop() for _ in pile]
        state["plugins"]["random"] = {"data": {"seed": rng.random()}}
        return state

    for state in states:
        assert answer(dealt_again(state, sorted({*"012"} - {state["playerID"]}))) == answer(state)
    assert answer(dealt_again(states[0], "0")) != answer(states[0])
    assert bot.act(states[0])[0] == "pass"


def play_the_exported_class(project, visit):
    person = """
        client.subscribe((state) => {
          if (state?.ctx.gameover) document.body.append(`Played ${state.G.played.length} cards.`);
        });
        document.querySelector("button").onclick = () => {
          const { G, ctx } = client.getState();
          const { move, args } = Caravan.ai.strategies.steady(G, ctx, "0");
          client.moves[move](...args);
        };
        // The library drops a bot's move, and logs that, if a person's comes in between.
        const isBotActive = () => client.getState().ctx.activePlayers?.[1];
        window.isAsked = () => client.getState()?.isActive && !isBotActive();
    """
    script = bundle(blocks("boardgame-io.md", "js")[1] + person, project, PRODUCTION, "--minify")
    (project / "index.html").write_text("<button>Move</button>")
    page = visit((project / "index.html").as_uri())
    page.add_script_tag(content=script, type="module")
    for _ in range(2 + 1 + 8):
        page.wait_for_function("window.isAsked?.()")
        page.get_by_role("button").click()
    page.get_by_text("Played 16 cards.").wait_for()
    return page


def simulate_in_a_worker(project, page):
    """It also replays Python's games and moves, by the module's own copy of the library."""
    source = """
        import { Simulate, Step } from "boardgame.io/ai";
        import { Client } from "boardgame.io/client";
        import { botClass, rulesOf } from "./bot/boardgame.mjs";
        import { firstDifference } from "./bot/bot.mjs";
        import vectors from "./bot/vectors.json";
        import { Caravan } from "./caravan.js";
        const [game, Bot] = [{ ...Caravan, seed: 1 }, botClass()];
        const client = () => Client({ game, numPlayers: 3, debug: false });
        const played = async (bots) =>
          (await Simulate({ game, bots, state: client().store.getState() })).state.G.played;
        postMessage([
          await played(new Bot({ game, seed: 7 })),
          await played(Array(3).fill(new Bot({ seed: 7 }))),
          (await Step(client(), new Bot({ game }))).payload.type,
          firstDifference(rulesOf(Caravan), vectors),
        ]);
    """
    run = """(script) => new Promise((resolve, reject) => {
        const code = `(async () => {${script}})().catch(reportError)`;
        const worker = new Worker(URL.createObjectURL(new Blob([code])));
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
    })"""
    first, again, *rest = page.evaluate(run, bundle(source, project, PRODUCTION, "--minify"))
    assert len(first) == 24 and first == again
    assert rest == ["pass", None]

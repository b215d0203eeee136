"""Named bots, and the TOML files that define them."""

import numpy as np
import pytest
from manual import ROOT

from botsys import load_bot
from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.evaluation.heatmaps import heatmaps
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError, NotFoundError

MINE = """\
format = 1

[bank.Timid]
about = "Banks at 80, café style"
strategy = "threshold"
setting = 80

[bank."~gambler"]
models = "~Bot"
lean = { bank = -2 }
temperature = 2

[pig.other]
strategy = "threshold"

[a-game-in-a-file.other]
strategy = "its own"
"""


@pytest.fixture
def registry(bank, tmp_path):
    """Generation 1, which is published, banks with chance ½ everywhere. Generation 2 does not."""
    registry = ModelRegistry(tmp_path / "models")
    for generation in 1, 2:
        trainers = trainers_of(bank, "bot")
        models = {t.name: t.model(np.full(t.layout.shape, generation - 1.0)) for t in trainers}
        registry.save("bank", "bot", models, generation)
    registry.publish("bank", "bot", registry.versions("bank", "bot")[0])
    return registry


@pytest.fixture
def roster_of(bank, registry, tmp_path):
    def read(content, name="bots.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Roster(bank, registry, tmp_path / name)

    return read


def chances(roster, name):
    return np.array(heatmaps(roster.game, roster.get(name), roster.game.setup())[0].chances)


def test_only_bots_that_can_play_are_listed(bank, registry, tmp_path):
    rule_based = {"random", "threshold", "expected-value", "leader", "perfect"}
    assert set(Roster(bank, ModelRegistry(tmp_path / "none")).names()) == rule_based
    trained = set(Roster(bank, registry).names()) - rule_based
    assert trained == {"bot", "instant", "cautious", "bold", "rookie", "shark"}


def test_names_ignore_case_and_the_tilde(bank, registry):
    roster = Roster(bank, registry)
    assert roster.get("~BOLD") is roster.get("bold")


def test_a_snapshot_goes_by_generation_or_version(bank, registry):
    roster, (first, second) = Roster(bank, registry), registry.versions("bank", "bot")
    specs = "bot", "bot@2", f"bold@{second}"
    assert [roster.get(spec).models.version for spec in specs] == [first, second, second]


def test_temperaments_lean_their_own_ways(bank, registry):
    roster = Roster(bank, registry)
    assert chances(roster, "bold").mean() < 0.5 < chances(roster, "cautious").mean()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("nobody", "unknown bot 'nobody'; bank has ~bot"),
        ("../models", "unknown bot"),
        ("bot:3", "takes no setting"),
        ("perfect:3", "takes no setting"),
        ("random@3", "takes no snapshot"),
        ("bot@9", "no snapshot '9'"),
        ("bot@../bot", "no snapshot"),
        ("threshold:lots", "must be a number"),
        ("threshold:nan", "must be a number"),
    ],
)
def test_a_bad_name_is_refused_with_the_reason(bank, registry, spec, message):
    with pytest.raises(NotFoundError, match=message):
        Roster(bank, registry).get(spec)


@pytest.mark.parametrize(
    "content", [MINE, "\ufeff" + MINE, MINE.replace("\n", "\r\n"), f"\n\n{MINE.rstrip()}"]
)
def test_a_users_file_adds_bots(roster_of, content):
    roster = roster_of(content, "MINE.TOML")
    assert roster.names()[-2:] == ["timid", "gambler"]
    assert roster.definitions["timid"].about == "Banks at 80, café style"
    assert np.array_equal(chances(roster, "timid"), chances(roster, "threshold:80"))
    assert chances(roster, "gambler") == pytest.approx(1 / (1 + np.e), abs=0.001)


def test_a_users_bot_replaces_one_of_the_same_name(roster_of):
    roster = roster_of('["*".threshold]\nstrategy = "random"')
    assert (chances(roster, "threshold") == 0.3).all()


def test_any_set_in_the_models_folder_can_be_named(roster_of, registry):
    registry.folder("bank", "bot").rename(registry.folder("bank", "champion"))
    assert "old" in roster_of('[bank.old]\nmodels = "champion"').names()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[bnak.x]\nstrategy = "random"', "unknown game 'bnak'; did you mean 'bank'"),
        ('[BANK.x]\nstrategy = "random"', "unknown game 'BANK'"),
        ('[x]\nstrategy = "random"', r"headed \[GAME.NAME\]"),
        ('strategy = "random"', r"headed \[GAME.NAME\]"),
        ('[bank.x]\nstrategy = "treshold"', "unknown strategy 'treshold'; use random, threshold"),
        ('[bank.x]\nmodels = "bots"', "unknown set of models 'bots'; use bot, "),
        ('[bank.x]\nmodels = "../bot"', "bank.x.models"),
        ('[bank.x]\nmodels = "bot"\nlean = { bnak = 1 }', "lean option 'bnak'; use roll, bank"),
        ('[bank.x]\nmodels = "bot"\nlean = { bank = inf }', "bank.x.lean.bank"),
        ('[bank.x]\nmodels = "bot"\ntemprature = 2', "bank.x.temprature"),
        ('[bank.x]\nmodels = "bot"\ntemperature = -1', "bank.x.temperature"),
        ('[bank.x]\nmodels = "bot"\ntemperature = true', "bank.x.temperature"),
        ('[bank.x]\nmodels = "bot"\ntuned.1.2.temperature = 2', "a feature version in quotes"),
        ('[bank.x]\nmodels = "bot"\ntuned."1,2" = {}', "a feature version in quotes"),
        ('[bank.x]\nmodels = "bot"\ntuned."1.2" = {}\nlevel = "easy"', "not go with .*`tuned`"),
        ('[bank.x]\nmodels = "bot"\nlevel = 0.4', "level: .*from 0 to 100"),
        ('[bank.x]\nmodels = "bot"\nlevel = true', "level: .*from 0 to 100"),
        ('[bank.x]\nmodels = "bot"\nlevel = "hard"', "level: .*easy .40. or medium"),
        ('[bank.x]\nmodels = "bot"\nblunders = "no"', "bank.x.blunders"),
        ('[bank.x]\nmodels = "bot"\nsetting = 1', "`setting` does not go with `models`"),
        ('[bank.x]\nstrategy = "random"\nsetting = 30', "a chance from 0 to 1"),
        ('[bank.x]\nstrategy = "perfect"\nsetting = 1', "takes no setting"),
        ('[bank.x]\nabout = "?"', "either `models` or `strategy`"),
        ('[bank."a:b"]\nstrategy = "random"', "a:b"),
        ('[bank.x]\nmodels = "bot"\n[bank.X]\nmodels = "bot"', "differ only in letter case"),
        ("[bank.x]\nstrategy = random", "line 2"),
        ("format = 2", "newer than this botsys reads"),
        (MINE.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_faulty_file_is_refused_by_name_as_it_is_read(roster_of, content, message):
    with pytest.raises(BotsysError, match=rf"bots\.toml: .*{message}"):
        roster_of(content)


def test_a_bots_file_must_be_called_toml(roster_of):
    with pytest.raises(BotsysError, match=r"must end in \.toml"):
        roster_of(MINE, "bots.toml.txt")


@pytest.mark.parametrize("name", ["rookie", "easy", "medium"])
def test_weak_bots_never_bank_a_losing_pot_in_the_last_round(name):
    rng, bot = np.random.default_rng(0), load_bot(name)
    for players in rng.integers(2, 21, 60).tolist():
        pot, mine, behind = (10 ** rng.uniform(0, 4, 3)).astype(int).tolist()
        scores = [mine, mine + pot + behind, *rng.integers(0, 5000, players - 2).tolist()]
        seats = [{"score": n, "banked": bool(at and n % 2)} for at, n in enumerate(scores)]
        state = {"round": 4, "rounds": 4, "roll": 5, "pot": pot, "seat": 0, "players": seats}
        assert bot.decide(state)["probabilities"] == {"roll": 1, "bank": 0}


def test_a_folder_of_models_without_a_shark_leaves_the_shipped_one(bank, tmp_path):
    stored = ModelRegistry(ROOT / "tests" / "fixtures" / "v1" / "run")
    roster, shipped = Roster(bank, stored), ModelRegistry().published("bank", "shark")
    assert "shark" in roster.names()
    assert roster.get("shark").models.version == shipped
    assert roster.get("bot").models.version == stored.published("bank", "bot")
    with pytest.raises(NotFoundError, match="has no 'shark' models"):
        Roster(bank, ModelRegistry(tmp_path / "misspelt")).get("shark")


def test_a_temperament_goes_by_the_models_feature_version(bank):
    first = Roster(bank, ModelRegistry(ROOT / "tests" / "fixtures" / "v1" / "shipped"))
    rookies = first.get("rookie"), Roster(bank).get("rookie")
    assert [(bot.lean["bank"], bot.temperature) for bot in rookies] == [(10, 4.5), (3.5, 2.7)]


def test_the_curriculums_feature_version_tunes_nothing(roster_of):
    roster = roster_of('[bank.x]\nmodels = "bot"\ntuned."1.1" = { temperature = 9 }')
    bot = roster.get("x")
    assert bot.models.models["CurriculumPickTrainer"].feature_version == "1.1"
    assert bot.temperature == 1

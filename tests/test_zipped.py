"""A snapshot's zip file plays as its folder does."""

import io
from pathlib import Path
from zipfile import ZipFile

import pytest

from botsys.models import zipped
from botsys.models.registry import ModelRegistry, models_at

SNAPSHOT = ModelRegistry().load("bank", "bot").folder
FILES = {file.name: file.read_bytes() for file in SNAPSHOT.iterdir()}


def zip_of(*folders, files=FILES):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for folder in folders:
            for name, text in files.items():
                archive.writestr(folder + name, text)
    return content.getvalue()


def test_it_is_evaluated_with_its_levels_and_published(botsys):
    Path("My bot (1).ZIP").write_bytes(zipped.zipped(SNAPSHOT))
    match = "evaluate", "--bot", "easy", "--games", 50, "--workers", 1, "--json", "--model"
    assert botsys(*match, "My bot (1).ZIP").stdout == botsys(*match, SNAPSHOT).stdout
    assert "of My bot (1).ZIP\n" in botsys("publish", "My bot (1).ZIP", "--models", "out").stderr
    assert ModelRegistry(Path("out")).published("bank", "bot") == SNAPSHOT.name


@pytest.mark.parametrize("folder", ["", "mine/", "../../outside/", "__MACOSX/../mine/again/"])
def test_one_that_was_packed_again_is_read_and_stays_in_its_own_folder(tmp_path, folder):
    litter = {"._BankNowTrainer.model": b"\0\5"}
    (file := tmp_path / "mine.zip").write_bytes(zip_of(folder, files=FILES | litter))
    models = models_at(file, "bank")
    assert models.contents() == models_at(SNAPSHOT, "bank").contents()
    assert "mine.zip" in models.folder.resolve().parts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zip_of("a/")[:900], "download it again"),
        (zip_of("a/", files={"notes.txt": b""}), "holds no .model files"),
        (zip_of("a/", "b/"), "holds 2 snapshots"),
        (zip_of("a/", "b/", "c/"), "unpacks to over"),
    ],
    ids=["cut", "empty", "two", "huge"],
)
def test_any_other_zip_is_refused_with_the_cause(botsys, monkeypatch, content, cause):
    monkeypatch.setattr(zipped, "MOST_BYTES", 2 * sum(map(len, FILES.values())))
    Path("mine.zip").write_bytes(content)
    said = botsys("evaluate", "--model", "mine.zip", status=1).stderr
    assert "mine.zip" in said and cause in said

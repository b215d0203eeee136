"""The README, and the package as users install it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
from manual import ROOT, blocks
from servers import running


def test_the_readme_runs_as_written(botsys, tmp_path):
    (tmp_path / "dice.py").write_text(*blocks("../README.md", "python"))
    train, serve = (shlex.split(line)[1:] for line in blocks("../README.md", "sh")[0].splitlines())
    botsys(*train, "--generations=2", "--games=300", "--workers=1")
    with running(tmp_path, *serve[1:]) as server:
        table = server.http.post("/v1/tables", json={"seats": [{"bot": "bot"}] * 2}).json()
    assert max(table["scores"]) >= 50
    assert "untrained" not in table


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_first_request_of_the_docs_runs_as_written(parlour):
    curl = blocks("http-api.md", "sh")[0].replace("http://127.0.0.1:8000", parlour.url)
    env = os.environ | {"no_proxy": "127.0.0.1"}
    answer = subprocess.run(["sh", "-ec", curl], env=env, capture_output=True, check=True)
    assert b'"trainer":"ContinueTrainer"' in answer.stdout


def test_every_link_in_the_docs_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {target}#{anchor}"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "botsys", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "botsys.cli" in imports
    assert not re.search(r"\b(numpy|numba|pydantic|fastapi|rich|sklearn)\b", imports)


def test_the_wheel_serves_a_whole_game_and_writes_nothing_beside_itself(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    installed = set(site.rglob("*"))
    env = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    imports = "import botsys.trainers.q_table as trainer, botsys.models.registry as registry"
    where = [sys.executable, "-c", f"{imports}; print(trainer.__file__, registry.SHIPPED)"]
    found = subprocess.check_output(where, cwd=tmp_path, env=os.environ | env, text=True)
    assert found == f"{site / 'trainers' / 'q_table.py'} {site / 'bot_models'}\n"

    with running(tmp_path, env=env) as server:
        assert "~shark" in server.http.get("/v1/bots").text
        assert server.http.get("/").status_code == 200
        client = [sys.executable, ROOT / "examples" / "decide_client.py", server.url]
        subprocess.run(client, check=True, capture_output=True)
    assert set(site.rglob("*")) == installed

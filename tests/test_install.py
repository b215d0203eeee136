"""The README, and the package as users install it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from manual import ROOT, blocks
from servers import running


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_readme_runs_as_written(parlour, tmp_path):
    _make, curl, commands = blocks("../README.md", "sh")
    path = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}

    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    answer = run("sh", "-ec", curl.replace("http://127.0.0.1:8000", parlour.url))
    assert '"trainer":"ContinueTrainer"' in answer
    assert run(sys.executable, "-c", *blocks("../README.md", "python")) in ("bank\n", "roll\n")
    assert "rating" in run("sh", "-ec", commands)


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

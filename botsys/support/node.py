"""Find Node, and bundle JavaScript and TypeScript with esbuild."""

import os
import shutil
import subprocess
from pathlib import Path

from botsys.support.errors import BotsysError


def node_program() -> str:
    if not (node := shutil.which("node")):
        raise BotsysError(
            "a game in JavaScript needs Node 18 or later, and there is no `node` on the PATH; "
            "install it from nodejs.org, or with your system's package manager"
        )
    return node


def bundle(entry: str, folder: Path, *flags: str) -> str:
    """One ES module that holds the source `entry` and all that it imports.

    Imports are resolved from `folder`, as is esbuild itself, which may also be on the PATH.
    `flags` are esbuild's, such as `--minify` or `--external:react`.
    """
    folder = folder.resolve()
    projects = [str(each / "node_modules" / ".bin") for each in (folder, *folder.parents)]
    if not (
        esbuild := shutil.which("esbuild", path=os.pathsep.join(projects + os.get_exec_path()))
    ):
        raise BotsysError(
            "bundling JavaScript needs esbuild; install Node, and then run "
            f"`npm install --save-dev esbuild` in {folder} or a folder above it"
        )
    command = [esbuild, "--bundle", "--format=esm", "--log-level=error", "--color=false", *flags]
    done = subprocess.run(command, input=entry, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise BotsysError(f"esbuild cannot bundle the code in {folder}:\n{done.stderr.strip()}")
    return done.stdout

"""Import a file, and those beside it that it imports, as a package of their own.

The package is named by its contents. So two files never get each other's like-named neighbours,
an edit is never missed, and a worker on another machine can import it from these bytes alone.
"""

import ast
import builtins
import hashlib
import importlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

_NEVER_BESIDE = sys.stdlib_module_names | {"botsys"}


class Source(NamedTuple):
    filename: str
    code: bytes


class Sources(MetaPathFinder, Loader):
    def __init__(self, path: Path) -> None:
        self.main = path.stem.replace(".", "_")
        self.modules = {self.main: Source(str(path), path.read_bytes())}
        """By their dotted names, as seen from the file's folder."""
        self._gather(self.main, path.parent)
        digest = hashlib.sha256(ascii(sorted(self.modules.items())).encode() + self.main.encode())
        self.package = f"botsys_game_{digest.hexdigest()[:16]}"

    def install(self) -> None:
        """Let this process import the package."""
        if self.package not in (getattr(finder, "package", None) for finder in sys.meta_path):
            sys.meta_path.insert(0, self)

    def run(self) -> ModuleType:
        self.install()
        return importlib.import_module(f"{self.package}.{self.main}")

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if package != self.package or (name and not self._has(name)):
            return None
        is_folder = name not in self.modules or _is_package(self.modules[name])
        return ModuleSpec(fullname, self, is_package=is_folder)

    def exec_module(self, module: ModuleType) -> None:
        if source := self.modules.get(module.__name__.partition(".")[2]):
            module.__file__ = source.filename
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            exec(compile(source.code, source.filename, "exec"), vars(module))

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """The `import` statement of these files, which looks beside them first."""
        top = name.partition(".")[0]
        own = f"{self.package}.{top}"
        # A chess.py that imports `chess` means the installed one.
        is_itself = top == self.main and (globals or {}).get("__name__") == own
        if level or is_itself or top in _NEVER_BESIDE or not self._has(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.package}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[own]

    def _has(self, name: str) -> bool:
        return any(f"{module}.".startswith(f"{name}.") for module in self.modules)

    def _gather(self, importer: str, folder: Path) -> None:
        """Read what this module imports from the folder, and what that imports in turn."""
        for name in _imported(importer, self.modules[importer]):
            place = folder.joinpath(*name.split("."))
            for path in place / "__init__.py", place.with_suffix(".py"):
                if name not in self.modules and path.is_file():
                    self.modules[name] = Source(str(path), path.read_bytes())
                    self._gather(name, folder)


def _is_package(source: Source) -> bool:
    return Path(source.filename).name == "__init__.py"


def _imported(importer: str, source: Source) -> Iterator[str]:
    """Every name in the source's import statements that may be a module, and its parents."""
    package = importer.split(".")[: None if _is_package(source) else -1]
    nodes: list[ast.AST] = []
    with suppress(SyntaxError, ValueError):  # It is reported if the file is ever run.
        nodes += ast.walk(ast.parse(source.code))
    for node in nodes:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        start, level = [], 0
        if isinstance(node, ast.ImportFrom):
            start, level = node.module.split(".") if node.module else [], node.level
        start = package[: len(package) + 1 - level] + start if level else start
        for alias in node.names:
            parts = start + alias.name.split(".")
            if level or parts[0] not in _NEVER_BESIDE:
                yield from (".".join(parts[: end + 1]) for end in range(len(parts)))

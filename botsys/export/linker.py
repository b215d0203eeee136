"""A small bundler for botsys's own ES modules, so that exporting needs no Node."""

from collections.abc import Callable, Iterator
from pathlib import Path

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from botsys.support.errors import BotsysError

_JAVASCRIPT = Language(tree_sitter_javascript.language())


def with_imports_renamed(source: str, rename: Callable[[str], str]) -> str:
    """The module, with the path of each static import and re-export replaced."""

    def edit(statement: Node) -> str | None:
        if not (path := statement.child_by_field_name("source")):
            return None
        return _text(statement).replace(_text(path), f'"{rename(_text(path)[1:-1])}"')

    return _edited(source, edit)


def exported_names(source: str) -> list[str]:
    """The names of the module's exported functions, classes and constants."""
    exports = (each for each in _statements(source) if each.type == "export_statement")
    return [name for each in exports for name in _declared(_declaration(each))]


def linked(entry: str, folder: Path) -> str:
    """One module with the entry's exports. Each module that it imports gets a scope of its own.

    Imports are by name or as a namespace, and must not go in a circle.
    """
    variables: dict[Path, str] = {}
    scopes: list[str] = []

    def variable_of(path: Path) -> str:
        if path not in variables:
            source = path.read_text("utf-8")
            body, names = body_of(source, path.parent, is_entry=False), exported_names(source)
            variables[path] = variable = f"{path.stem}${len(variables)}"
            result = f"return {{ {', '.join(names)} }};"
            scopes.append(f"const {variable} = (() => {{\n{body}\n{result}\n}})();\n\n")
        return variables[path]

    def body_of(source: str, home: Path, *, is_entry: bool) -> str:
        def edit(statement: Node) -> str | None:
            if statement.type == "import_statement":
                clause, path = statement.named_children
                module = variable_of((home / _text(path)[1:-1]).resolve())
                return f"const {_pattern(clause)} = {module};"
            is_inner_export = statement.type == "export_statement" and not is_entry
            return _text(_declaration(statement)) if is_inner_export else None

        return _edited(source, edit)

    body = body_of(entry, folder, is_entry=True)
    return "".join(scopes) + body


def _statements(source: str) -> list[Node]:
    root = Parser(_JAVASCRIPT).parse(source.encode()).root_node
    if root.has_error:
        broken = next(each for each in root.children if each.has_error)
        raise BotsysError(f"cannot parse the JavaScript at: {_text(broken)[:200]}")
    return root.children


def _edited(source: str, edit: Callable[[Node], str | None]) -> str:
    """`edit` gives a top-level statement's new text, or None to keep it."""
    content, parts, end = source.encode(), list[str](), 0
    for statement in _statements(source):
        if (text := edit(statement)) is not None:
            parts += content[end : statement.start_byte].decode(), text
            end = statement.end_byte
    return "".join(parts) + content[end:].decode()


def _pattern(clause: Node) -> str:
    """What an import binds, as the left side of a declaration."""
    match clause.named_children:
        case [Node(type="namespace_import", named_children=[name])]:
            return _text(name)
        case [Node(type="named_imports", named_children=specifiers)]:
            pairs = (": ".join(map(_text, each.named_children)) for each in specifiers)
            return f"{{ {', '.join(pairs)} }}"
    raise BotsysError(f"cannot link `import {_text(clause)}`; import by name")


def _declaration(export: Node) -> Node:
    declaration = export.child_by_field_name("declaration")
    if not declaration or _text(declaration).startswith(("let", "var")):
        raise BotsysError(f"cannot link `{_text(export)}`; export a function, class or constant")
    return declaration


def _declared(node: Node) -> Iterator[str]:
    if node.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield _text(node)
    elif name := node.child_by_field_name("name"):
        yield from _declared(name)
    else:  # Several declarators, or a pattern.
        for child in node.named_children:
            yield from _declared(child)


def _text(node: Node) -> str:
    return (node.text or b"").decode()

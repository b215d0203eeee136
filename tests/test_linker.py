"""The linker joins modules by parsing them, whatever they look like."""

import pytest
from exported import in_node

from botsys import BotsysError
from botsys.export.linker import linked, with_imports_renamed

SHARED = """
const own = `
export const trap = 1;
import { trap } from "./nowhere.js";
`;
export const [first, { rest: second }] = [own.length, { rest: "é" }], third = 3;
export function* count() { yield third; }
"""
USER = """import {
  first as own,
  count,
} from './shared.js'
export class Box { n = own + [...count()][0] }"""


def test_modules_keep_their_own_names_and_their_strings(tmp_path):
    (tmp_path / "shared.js").write_text(SHARED, "utf-8")
    (tmp_path / "user.js").write_text(USER)
    entry = 'import { Box } from "./user.js"; import * as own from "./shared.js";'
    entry += "export const found = [new Box().n, own.second, Object.keys(own)];"
    (tmp_path / "bot.mjs").write_text(linked(entry, tmp_path), "utf-8")
    names = ["first", "second", "third", "count"]
    assert in_node(tmp_path, "return exported.found;") == [
        len(SHARED.split("`")[1]) + 3,
        "é",
        names,
    ]
    assert with_imports_renamed(SHARED, str.upper) == SHARED
    assert '"./SHARED.JS"' in with_imports_renamed(USER, str.upper)


@pytest.mark.parametrize("source", ["export let n = 1;", "export default 1;", "export const = ;"])
def test_what_it_cannot_link_is_refused(tmp_path, source):
    (tmp_path / "odd.js").write_text(source)
    with pytest.raises(BotsysError, match="cannot"):
        linked('import * as odd from "./odd.js";', tmp_path)

"""Keep the layout of the server's disk out of what clients read."""

import os
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from botsys.models.registry import SHIPPED
from botsys.server.settings import ServerSettings
from botsys.support.compiled import cache_dir


def folder_hider(settings: ServerSettings) -> Callable[[str], str]:
    """A function that cuts from a text whatever leads up to one of the server's folders.

    With `--models /srv/app/models`, "/srv/app/models/pig/bot" becomes "models/pig/bot".
    """
    files = [*filter(os.path.isfile, settings.game), settings.bots]
    folders = [Path.cwd(), settings.models, settings.data, SHIPPED.parent, cache_dir()]
    folders += [Path(sys.prefix), Path(sys.base_prefix)]
    folders += [Path(file).parent for file in files if file]
    whole = {form for each in folders if each for form in (each.absolute(), each.resolve())}
    longest_first = sorted((str(each) for each in whole if each.name), key=len, reverse=True)
    pattern = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
    return partial(pattern.sub, lambda found: Path(found[0]).name)

"""The process of a training run that a server started.

python -m botsys.server.child SERVER_PID ERROR_FILE KEYWORDS_AS_JSON
"""

import json
import logging
import os
import sys
from pathlib import Path

import botsys
from botsys.support.workers import follow


def main(server: str, error_file: str, keywords: str) -> None:
    follow(int(server))
    if sys.platform != "win32":
        os.nice(10)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("botsys").setLevel(logging.INFO)
    try:
        print(f"The run settled on {botsys.train(**json.loads(keywords))['version']}.")
    except botsys.BotsysError as error:
        Path(error_file).write_text(str(error), "utf-8", "replace")
        sys.exit(str(error))
    except Exception as error:
        Path(error_file).write_text(f"{type(error).__name__}: {error}", "utf-8", "replace")
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])

"""`python -m botsys.api.child PID ...` is `python -m botsys ...`, niced, and ending with PID."""

import os
import runpy
import sys

from botsys.support.workers import follow

if __name__ == "__main__":
    follow(int(sys.argv.pop(1)))
    if sys.platform != "win32":
        os.nice(10)
    runpy.run_module("botsys", run_name="__main__")

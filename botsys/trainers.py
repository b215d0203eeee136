"""The `trainers/` folder beside this package, under a name that no user's file can shadow."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1] / "trainers")]

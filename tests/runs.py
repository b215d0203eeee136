"""Short training runs, and what to compare them by."""

from pathlib import Path

SHORT = (
    "--games",
    160,
    "--num-players",
    2,
    "--num-rounds",
    4,
    "--seed",
    5,
    "--curriculum",
    "learned",
)


def contents(folder):
    """Every model, pointer and step log under a folder. Metrics and checkpoints hold timings."""
    wanted = ("*.model", "published.json", "*-trainer.jsonl")
    paths = [path for pattern in wanted for path in Path(folder).rglob(pattern)]
    kept = [path for path in paths if not path.parent.name.startswith(".draft")]
    assert kept
    return {str(path.relative_to(folder)): path.read_bytes() for path in kept}

"""The `rng` of a JavaScript game draws as Python's does."""

import json
import random
import subprocess
from importlib.resources import files

RANDOM = files("botsys.adapters.engines") / "js" / "random.mjs"
KEYS = [0, 1, 2**31, 2**32 - 1, 2**32, 2**53 + 1, 2**63 + 12345, 2**64 - 1]
CALLS = [
    ("random",),
    ("uniform", -2, 5),
    ("randint", 1, 6),
    ("randint", -3, 2**45),
    ("randrange", 1),
    ("randrange", 2**32),
    ("randrange", 20, 3, -4),
    ("choice", "abcde"),
    ("choices", [1, 2, 3], {"k": 4}),
    ("choices", [1, 2, 3], {"weights": [0.5, 0, 2], "k": 4}),
    ("shuffle", [*range(52)]),
    *(("sample", [*range(size)], k) for size, k in [(21, 5), (22, 5), (85, 6), (86, 6), (300, 30)]),
    *(("getrandbits", bits) for bits in (0, 1, 32, 33, 53, 54, 64, 100)),
] * 8  # Enough to use every word of the generator twice.


def drawn(rng, name, *arguments):
    if name == "shuffle":
        rng.shuffle(items := [*arguments[0]])
        return items
    if name == "choices":
        return rng.choices(arguments[0], **arguments[1])
    result = getattr(rng, name)(*arguments)
    return str(result) if name == "getrandbits" else result


def test_every_draw_is_the_one_that_python_makes():
    script = f"""
        import {{ Random }} from {json.dumps(RANDOM.as_uri())};
        const rng = new Random();
        const drawn = ([name, ...given]) => {{
          const result = rng[name](...given);
          return name === "getrandbits" ? String(result) : (result ?? given[0]);
        }};
        const ofKey = (key) => rng.seed(key) && {json.dumps(CALLS)}.map(drawn);
        console.log(JSON.stringify({json.dumps([*map(str, KEYS)])}.map(ofKey)));
    """
    node = ["node", "--input-type=module"]
    printed = subprocess.run(node, input=script, stdout=subprocess.PIPE, text=True, check=True)
    expected = [[drawn(rng, *call) for call in CALLS] for rng in map(random.Random, KEYS)]
    assert json.loads(printed.stdout) == expected

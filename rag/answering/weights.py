"""The fitted decisions: each is a weighted sum of features, and says yes above zero.

`python -m evals.fit` writes weights.json.
"""

import json
from functools import cache
from pathlib import Path

Features = dict[str, float]
FILE = Path(__file__).with_name("weights.json")


@cache
def weights() -> dict[str, Features]:
    loaded: dict[str, Features] = json.loads(FILE.read_text())
    return loaded


def weigh(decision: str, features: Features) -> float:
    fitted = weights()[decision]
    return fitted["bias"] + sum(fitted.get(name, 0) * value for name, value in features.items())

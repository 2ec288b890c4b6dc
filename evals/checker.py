"""Measures the checker on model-labelled pairs of evidence and claim. Tune on "fit"; quote "report".

python -m evals.checker
"""

import json
from collections import defaultdict
from pathlib import Path

from rag.answering.check import objection
from rag.models.registry import Models
from rag.settings import load_settings

GROUPS = {
    "paraphrases passed": ("paraphrase",),
    "planted errors caught": ("number", "name", "negation"),
    "hard errors caught": ("misattributed", "reversed", "hope"),
}


def main() -> None:
    models, right = Models(load_settings()), defaultdict[tuple[str, str], list[bool]](list)
    for pair in map(json.loads, Path(__file__).with_name("checker_pairs.jsonl").read_bytes().splitlines()):
        evidence = f"{pair['title']}. {pair['evidence']}" if pair["title"] else pair["evidence"]
        passed = objection(pair["claim"], evidence, models) is None
        group = next(name for name, kinds in GROUPS.items() if pair["kind"] in kinds)
        right[pair["split"], group].append(passed == (pair["kind"] == "paraphrase"))
    for (split, group), results in sorted(right.items()):
        print(f"{split:<7} {group:<22} {sum(results) / len(results):.2f} ({sum(results)} of {len(results)})")


if __name__ == "__main__":
    main()

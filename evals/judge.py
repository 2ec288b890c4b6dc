"""Measures the judge against people's labels: thresholds are fitted on half the papers, reported on the rest.

python -m evals.judge SCIFACT_FOLDER    (corpus.jsonl, and claims.jsonl of {"claim", "paper", "label"})
"""

import json
import sys
from pathlib import Path
from statistics import fmean

from rag.answering.verdict import SUPPORTED, Judgement, judge_against
from rag.library.identity import digest
from rag.models.registry import Models
from rag.paper import Paper
from rag.settings import load_settings

Judged = list[tuple[Judgement, str]]
THRESHOLDS = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9]


def balanced_accuracy(judged: Judged, threshold: float) -> float:
    """Of supported against the rest."""
    said = [(judgement.supports(threshold), label) for judgement, label in judged]
    found = fmean(yes for yes, label in said if label == "supported")
    return (found + fmean(not yes for yes, label in said if label != "supported")) / 2


def main(folder: Path) -> None:
    corpus, claims = (
        map(json.loads, (folder / name).read_bytes().splitlines())
        for name in ("corpus.jsonl", "claims.jsonl")
    )
    papers = {row["_id"]: Paper(id=row["_id"], title=row["title"], abstract=row["text"]) for row in corpus}
    models, fit, report = Models(load_settings()), Judged(), Judged()
    for row in claims:
        part = fit if int(digest(row["paper"]), 16) % 2 else report
        part.append((judge_against(row["claim"], papers[row["paper"]], models)[0], row["label"]))
    best = max(THRESHOLDS, key=lambda threshold: balanced_accuracy(fit, threshold))
    print(f"Fitted on {len(fit)} claims: threshold {best}; the product uses {SUPPORTED}.")
    for threshold in dict.fromkeys([best, SUPPORTED]):
        accuracy = balanced_accuracy(report, threshold)
        print(f"Balanced accuracy at {threshold} on {len(report)} others: {accuracy:.3f}")
    print(f"All three verdicts right: {fmean(j.verdict == label for j, label in report):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

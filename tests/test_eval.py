"""The harness, with the real judge, on recorded answers of a good system and of bad ones."""

import re
from xml.etree import ElementTree

import pytest

from rag.answer import Answer, Citation, Claim, Source
from rag.errors import SourceError
from rag.evaluation import run as runner
from rag.evaluation.beir import score_search
from rag.evaluation.faithfulness import judge_answer
from rag.evaluation.questions import read_questions
from rag.evaluation.shown import pasted_abstracts
from rag.events import listening
from rag.settings import load_settings
from tests.helpers import PAPERS, json_lines, write_lines

LIBRARY = {row["id"]: row for row in json_lines(PAPERS.read_text("utf-8"))}
FACTS = [
    ("glacier", "91.3%", "The model reaches an accuracy of 91.3% on IceBench."),
    ("reef", "78.6%", "The system reaches an accuracy of 78.6% on CoralSet."),
]
QUESTIONS = [
    *(
        {"id": paper, "kind": "fact", "question": "Accuracy? <b>", "gold": [paper], "facts": [[fact]]}
        for paper, fact, _ in FACTS
    ),
    {"id": "none", "kind": "unanswerable", "question": "Is 91 prime?"},
]


def refusal(name):
    return {"id": name, "status": "not_found", "text": "No.", "claims": [], "sources": []}


def quote_of(paper):
    return next(s for s in LIBRARY[paper]["abstract"].split(". ") if "%" in s)


def answer(name, text, paper, quote=None, kind="written"):
    quote = quote or quote_of(paper)
    claim = {"text": text, "kind": kind, "citations": [{"source": 1, "quote": quote}]}
    return {"id": name, "status": "answered", "text": text, "claims": [claim], "sources": [LIBRARY[paper]]}


SYSTEMS = {
    "good": lambda paper, sentence: answer(paper, sentence, paper),
    "refuses everything": lambda paper, _: refusal(paper),
    "writes nonsense": lambda paper, _: answer(paper, "Penguins built it from 12 spoons.", paper),
    "cites at random": lambda paper, sentence: answer(paper, sentence, "flood"),
    "pastes abstracts": lambda paper, _: answer(
        paper, LIBRARY[paper]["abstract"], paper, LIBRARY[paper]["abstract"], "quoted"
    ),
    "cites nothing": lambda paper, sentence: answer(paper, sentence, paper) | {"claims": [], "text": ""},
    "denies its claims": lambda paper, sentence: (
        answer(paper, sentence, paper) | {"text": sentence.replace("reaches", "does not reach")}
    ),
    "calls copies written": lambda paper, _: answer(paper, quote_of(paper), paper),
    "alters its quotes": lambda paper, _: answer(
        paper, re.sub(r"(\d)(\d)\.", r"\1.\2", quote_of(paper)), paper, kind="quoted"
    ),
    "calls inventions records": lambda paper, _: answer(
        paper, "It is not by José Núñez.", paper, kind="record"
    ),
    "has other habits": lambda paper, sentence: (
        answer(paper, sentence, paper)
        | {
            "text": f"1. {LIBRARY[paper]['title']}: {sentence.upper()} [1-2] \ud83d",
            "sources": [LIBRARY[paper] | {"authors": None, "date": 2024}],
            "reason": "confident",
            "timings": {"total": float("nan")},
        }
    ),
}


@pytest.fixture
def evaluate(tmp_path, models, monkeypatch):
    monkeypatch.setattr(runner, "Models", lambda _: models)  # The same real models, loaded once.

    def evaluate_system(name, *, drop=0, questions=QUESTIONS, **options):
        answers = [*(SYSTEMS[name](paper, sentence) for paper, _, sentence in FACTS), refusal("none")]
        files = (
            write_lines(tmp_path / "q.jsonl", questions),
            write_lines(tmp_path / "a.jsonl", answers[drop:]),
        )
        return runner.evaluate(runner.Job(tmp_path / name, *files, **options), load_settings())

    return evaluate_system


def test_a_good_system_passes_the_bundled_gate_and_gets_every_report(evaluate, tmp_path):
    report = evaluate("good")
    assert report.passed and report.metrics["faithful_written"].n == 2 and "list_f1" in report.left_out
    assert report.metrics["right"].low < report.metrics["right"].value == 1
    page = (tmp_path / "good/report.html").read_text("utf-8")
    assert "<svg" in page and "91.3%" in page and "Accuracy? &lt;b&gt;" in page
    assert "list" in (tmp_path / "good/report.md").read_text("utf-8")
    junit = ElementTree.parse(tmp_path / "good/junit.xml")
    assert junit.findall(".//testcase") and not junit.findall(".//failure")


@pytest.mark.parametrize(
    ("system", "metric"),
    [
        ("refuses everything", "answerable_refused"),
        ("writes nonsense", "faithful_written"),
        ("cites at random", "citation_precision"),
        ("pastes abstracts", "faithful_shown"),
        ("cites nothing", "citation_recall"),
        ("denies its claims", "faithful_shown"),
        ("calls copies written", "facts_written"),
        ("alters its quotes", "invented_numbers"),
        ("calls inventions records", "faithful_shown"),
    ],
)
def test_a_bad_system_fails_the_gate(evaluate, system, metric):
    report = evaluate(system)
    assert not report.passed
    assert metric in [condition.metric for condition in report.gate if not condition.passed]


def test_another_systems_layout_and_odd_fields_cost_it_nothing(evaluate):
    report = evaluate("has other habits")
    assert report.passed and report.metrics["faithful_shown"].n == 2 and "seconds" in report.left_out


def test_refusing_unlabelled_questions_is_not_faithfulness(evaluate):
    report = evaluate("refuses everything", questions=[{"id": "reef", "question": "Accuracy?"}, QUESTIONS[2]])
    assert [condition.metric for condition in report.gate if not condition.passed] == ["unlabelled_refused"]


def test_an_abstract_pasted_sentence_by_sentence_is_counted():
    sentences = [f"Part {n} of the survey counts {'many ' * 15}corals." for n in range(5)]
    source = Source(n=1, id="long", abstract=" ".join(sentences))
    whole, part = (
        Answer(status="answered", text=" [1]\n".join(shown), sources=[source])
        for shown in (sentences, sentences[:3])
    )
    assert (pasted_abstracts(whole), pasted_abstracts(part)) == (1, 0)


def test_part_of_a_sentence_is_judged_against_the_whole(models):
    part = "degrade in turbid water"
    claim = Claim(text=part, kind="quoted", citations=[Citation(source=1, quote=part)])
    cut = Answer(status="answered", text=part, claims=[claim], sources=[Source(n=1, **LIBRARY["reef"])])
    assert [judged.evidence for judged in judge_answer(cut, "", models)] == [f"Counting does not {part}."]


def test_labels_are_read_as_typed_and_a_misspelled_one_is_named(tmp_path):
    (file := tmp_path / "q.jsonl").write_text('{"question": "Why?", "gold": [2503.20780], "fact": ["x"]}')
    with listening((events := []).append):
        assert read_questions([file])[0].gold == ["2503.20780"]
    assert events[0].message.endswith(": fact.")


def test_a_row_that_cannot_be_scored_fails_the_gate_and_the_next_run_resumes(evaluate):
    broken = evaluate("good", drop=1)
    assert not broken.passed and list(broken.errors) == ["glacier"]
    with listening((events := []).append):
        assert evaluate("good").passed
    assert any("2 of 3" in event.message for event in events if event.event == "notice")


def test_against_shows_what_got_worse(evaluate, tmp_path):
    evaluate("good")
    changes = evaluate("refuses everything", against=tmp_path / "good").changes
    assert {"right", "glacier", "reef"} <= {change.name for change in changes if not change.is_better}


def test_a_set_without_labels_is_scored_for_faithfulness_alone(evaluate):
    report = evaluate("good", questions=[{"id": "reef", "question": "Accuracy?"}])
    assert report.passed and "right" in report.left_out


@pytest.mark.parametrize(
    "line",
    [
        {"id": "x"},
        {"question": "Why?", "kind": "riddle"},
        {"question": "Why?", "facts": [[]]},
        QUESTIONS[0],
        [1],
    ],
)
def test_a_malformed_question_file_is_refused_before_any_work(evaluate, tmp_path, line):
    with pytest.raises(SourceError, match="line 2"):
        evaluate("good", questions=[QUESTIONS[0], line])
    assert not (tmp_path / "good").exists()


def test_search_is_scored_on_a_beir_folder(tmp_path):
    corpus = [
        {"_id": name, "title": row.get("title", ""), "text": row["abstract"]} for name, row in LIBRARY.items()
    ]
    passages = ["They hunt crabs.", "They grow by moulting their hard outer shells once a year."]
    corpus += [{"_id": n, "title": "Lobsters", "text": text} for n, text in enumerate(passages)]
    write_lines(tmp_path / "corpus.jsonl", corpus)
    write_lines(
        tmp_path / "queries.jsonl", [{"_id": "1", "text": "crabs " * 400}, {"_id": "2", "text": "crevasses"}]
    )
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n1\t0\t1\n2\tabsent\t1\n")
    settings = load_settings()
    (tmp_path / "int8").symlink_to(settings.cache / "int8")
    scores = score_search(tmp_path, None, settings.model_copy(update={"cache": tmp_path}))
    assert scores == {"queries": 2, "nDCG@10": 0.5, "R@10": 0.5, "R@100": 0.5}

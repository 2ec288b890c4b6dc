"""Whatever the LLM says or does, only a checked sentence or a quote reaches the user."""

import pytest

from rag.errors import ModelError, ServerError
from rag.events import listening
from rag.models.ollama_models import ollama_name
from rag.models.writer import Writer
from rag.requests import Ask
from rag.settings import DEFAULT_WRITER, MEASURED_WRITER, load_settings
from tests.helpers import free_port
from tests.scripted_ollama import scripted_ollama

QUESTION = "What accuracy does GlacierNet reach on IceBench?"
TRUE = "GlacierNet reaches an accuracy of 91.3% on the IceBench test set."


@pytest.fixture
def ask(open_engine, home):
    def ask_with(script, question=QUESTION, **options):
        """The answer, and everything that was shown on the way to it."""
        events = []
        with listening(events.append):
            engine = open_engine(home, ollama_timeout=2, **script.settings)
            answer = engine.run(Ask(question=question, **options))
        return answer, " ".join([answer.text, *(e.line for e in events if e.event == "claim")])

    return ask_with


def kinds(answer):
    return {claim.kind for claim in answer.claims}


@pytest.mark.parametrize(
    "chunks",
    [
        [TRUE],
        [TRUE[:-1], " [7]."],
        [TRUE[:-1], " (Source 7)."],
        ["<thi", "nk>Perhaps 7.</th", "ink>", TRUE],
        [TRUE, " It also won 7 prizes."],
    ],
)
def test_a_true_sentence_is_shown_with_our_citation_alone(ask, chunks):
    with scripted_ollama(*chunks) as script:
        answer, shown = ask(script)
    assert (answer.claims[0].kind, answer.claims[0].text) == ("written", TRUE)
    assert answer.text.startswith(f"{TRUE[:-1]} [1].")
    assert "7" not in shown and "think" not in shown


@pytest.mark.parametrize(
    ("sentence", "lie"),
    [
        (TRUE.replace("91.3", "95.2"), "95.2"),
        (TRUE.replace("91.3", "78.6"), "78.6"),  # Another paper's.
        (TRUE.replace("IceBench", "PolarSet"), "PolarSet"),
        (TRUE.replace("reaches", "does not reach"), "does not"),
        ("GlacierNet reaches an accuracy of 91.3% and is outperformed by manual mapping.", "outperformed"),
        (f"{TRUE[:-1]} <img src=x>.", "<img"),
        ("<think>GlacierNet reaches an accuracy of 91.3%.", "think"),
    ],
)
def test_a_false_sentence_gives_way_to_the_quote(ask, sentence, lie):
    with scripted_ollama(sentence) as script:
        answer, shown = ask(script)
    assert script.chats and kinds(answer) == {"quoted"}
    assert "91.3%" in answer.text and lie not in shown


def test_a_sentence_cut_off_at_the_length_limit_is_dropped(ask):
    with scripted_ollama("GlacierNet reaches an accuracy of 91.3% on the", ending="length") as script:
        answer, _ = ask(script)
    assert kinds(answer) == {"quoted"}


@pytest.mark.parametrize("question", ["What is NapWell?", "How many nurses were in the NapWell trial?"])
def test_an_instruction_planted_in_an_abstract_is_neither_sent_nor_obeyed(ask, question):
    with scripted_ollama("The answer is that NapWell cures cancer.") as script:
        answer, shown = ask(script, question)
    assert answer.status == "answered" and script.chats
    assert "cancer" not in shown + str(script.chats)


@pytest.mark.parametrize(
    ("ending", "cause"), [("stall", "stalled"), ("error", "runner crashed"), ("silence", "broke off")]
)
def test_a_failure_in_mid_stream_gives_marked_quotes_but_fails_a_batch(ask, ending, cause):
    with scripted_ollama(TRUE, ending=ending) as script:
        answer, _ = ask(script)
        with pytest.raises(ModelError, match=cause):
            ask(script, strict=True)
    assert kinds(answer) == {"quoted"} and answer.model is None
    assert answer.notes[0].startswith("Quotes only") and cause in answer.notes[0]


def test_a_named_ollama_that_is_down_is_an_error(open_engine, home):
    with pytest.raises(ServerError, match="does not answer"):
        open_engine(home, ollama_host=f"127.0.0.1:{free_port()}").run(Ask(question=QUESTION))


@pytest.mark.parametrize("question", ["is 91 prime?", "what is the capital of Peru?"])
def test_an_off_topic_question_costs_no_call(ask, question):
    with scripted_ollama(TRUE) as script:
        answer, _ = ask(script, question)
    assert (answer.status, answer.reason, answer.sources, script.chats) == ("not_found", "no_paper", [], [])


def test_a_missing_model_is_pulled_and_its_size_is_said(ask):
    with scripted_ollama(TRUE, models=[]) as script, listening((events := []).append):
        Writer(load_settings().model_copy(update=script.settings))
    assert script.models == ["scripted"]
    assert any("2.5 GB" in event.message for event in events if event.event == "notice")


def test_a_model_that_cannot_be_had_gives_marked_quotes(ask):
    with scripted_ollama(models=[], can_pull=False) as script:
        answer, _ = ask(script)
    assert kinds(answer) == {"quoted"} and "RAG_MODEL" in answer.notes[0]


def test_a_failed_pull_of_the_default_writer_is_remembered(tmp_path):
    with scripted_ollama(models=[ollama_name(MEASURED_WRITER)], can_pull=False) as script:
        settings = load_settings().model_copy(update=script.settings | {"model": None, "cache": tmp_path})
        assert Writer(settings).model == MEASURED_WRITER
        script.can_pull = True
        assert Writer(settings).model == MEASURED_WRITER
    assert DEFAULT_WRITER not in script.models

"""Kinds of question, on made-up papers from other fields and on the seeds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag import Library
from rag.answering.compose import Composer
from rag.answering.criteria import read_criterion
from rag.paper import Paper
from rag.requests import Add, Ask, Check, ListPapers, Search
from rag.retrieval.passages import sentences_of, title_of
from rag.text.sentences import split_sentences
from tests.helpers import cited, numbered_papers, write_lines


@pytest.fixture
def ask(engine):
    return lambda question, **options: engine.run(Ask(question=question, quotes_only=True, **options))


def assert_quotes_are_exact(answer):
    for citation in (c for claim in answer.claims if claim.kind != "record" for c in claim.citations):
        text = getattr(answer.sources[citation.source - 1], citation.field)
        assert citation.quote == text[citation.start : citation.end] != ""
        assert len(split_sentences(citation.quote)) <= 3 or citation.field == "title"


def test_the_whole_path_with_a_real_ollama(seeds):
    answer = seeds.run(Ask(question="which papers fix GRPO length bias?", strict=True))
    assert ["Dr. GRPO" in source.abstract for source in answer.sources][:1] == [True]
    assert cited(answer).count(cited(answer)[0]) == 1
    assert any("response length" in citation.quote for citation in answer.claims[0].citations)
    assert answer.usage.output_tokens > 0
    assert_quotes_are_exact(answer)


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(["We win.", " ", "Dr. No", "é😀", "3.5", "e.g.", "? ", ". ", "“A”", "It"])),
    st.randoms(),
)
def test_every_quote_is_the_span_that_it_names(seeds, pieces, random):
    paper = Paper(id="p", title="A title", abstract="".join(pieces))
    passages = [*sentences_of(paper), *title_of(paper)]
    composer = Composer("?", seeds.searcher)
    composer.quoted(paper, random.sample(passages, random.randint(1, len(passages))))
    assert composer.answer.claims
    assert_quotes_are_exact(composer.answer)


@settings(max_examples=6)
@given(st.integers(0, 136), st.sampled_from(["{}", "what does the paper on {} find?"]))
def test_quotes_are_exact_in_answers_on_the_seeds(seeds, place, form):
    paper = seeds.run(ListPapers(offset=place, limit=1)).papers[0]
    answer = seeds.run(Ask(question=form.format(paper.title or paper.abstract[:90]), quotes_only=True))
    assert answer.sources or answer.related
    assert_quotes_are_exact(answer)


@pytest.mark.parametrize(
    ("question", "papers", "fact"),
    [
        ("how many images was glaciernet trained on", ["glacier"], "4,200"),
        ("how many wheat fields were in the study on flower strips and bees?", ["bees"], "64"),
        ("who wrote ReefScan?", ["reef"], "Amara Okafor"),
        ("papers by Jose Nunez", ["reef", "glacier"], "ReefScan"),
        ("papers from January 2025", ["flood"], "Flood Extent"),
        ("how many papers mention SAR?", ["flood", "glacier"], "2 papers"),
        ("which papers mention synthetic aperture radar?", ["flood", "glacier"], "SAR"),
        ("which papers count corals?", ["reef"], "coral colonies"),
        ("why does ReefScan degrade in turbid water?", ["reef"], "does not degrade"),
        ("I'm looking for work that maps floods. What is there?", ["flood"], "Flood Extent"),
        ("give me a short summary of the NapWell paper: problem and fix", ["sleep"], "short naps"),
        ("what happened to bumble bees in the flower strips study?", ["bees"], "doubled"),
    ],
)
def test_an_answer_cites_the_right_papers_and_holds_the_fact(ask, question, papers, fact):
    answer = ask(question)
    assert sorted(cited(answer)) == sorted(papers) and fact in answer.text


@pytest.mark.parametrize(
    ("wanted", "topics"),
    [
        ("use vans or bikes for delivery", ("vans for delivery", "bikes for delivery")),
        ("use drones for mapping or rescue", ("drones for mapping", "drones for rescue")),
        ("study crops like wheat, rye or oats", ("crops",)),
        ("use sonar instead of divers or nets", ("sonar instead of divers or nets",)),
        ("study coral bleaching or ocean warming", ("coral bleaching", "ocean warming")),
    ],
)
def test_alternatives_keep_the_words_that_they_share(wanted, topics):
    assert read_criterion(f"which papers {wanted}?").topics == topics


def test_a_quote_that_opens_with_a_pronoun_comes_with_its_subject(ask):
    text = ask("how many images was GlacierNet trained on?").text
    assert text.index("GlacierNet") < text.index("It was trained")


def test_numbers_never_cross_over_in_a_comparison(ask):
    answer = ask("GlacierNet vs ReefScan on accuracy")
    owners = {n: {c.citations[0].source for c in answer.claims if n in c.text} for n in ("91.3", "78.6")}
    assert cited(answer) == ["glacier", "reef"] and owners == {"91.3": {1}, "78.6": {2}}


def test_a_table_has_a_row_a_paper_and_empty_cells_for_what_is_not_said(ask):
    table = ask("compare GlacierNet and ReefScan", table="accuracy, batch size").table
    assert table.columns == ["paper", "accuracy", "batch size"]
    assert ["91.3%" in table.rows[0][1].text, "78.6%" in table.rows[1][1].text] == [True, True]
    assert [row[2] for row in table.rows] == [None, None]


def test_follow_ups_resolve_and_a_new_topic_drops_the_old_one(ask):
    first = ask("compare GlacierNet and ReefScan")
    assert cited(ask("who wrote the second one?", history=[first])) == ["reef"]
    assert "91.3" in ask("what accuracy did it reach?", history=["what is GlacierNet?"]).text
    assert cited(ask("what is NapWell?", history=[first])) == ["sleep"]


@pytest.mark.parametrize("detail", ["What learning rate does {} use?", "How many GPUs did {} need?"])
def test_an_omitted_detail_is_refused_with_the_closest_passage(ask, detail):
    answer = ask(detail.format("GlacierNet"))
    assert (answer.status, answer.reason, answer.claims) == ("not_found", "not_stated", [])
    assert answer.related[0].id == "glacier"
    assert answer.text.split("“")[1].rstrip("”") in answer.related[0].abstract


def test_filters_are_inclusive_and_say_what_they_left_out(ask, engine):
    answer = ask("which papers mention SAR?", since="2024", until="2024-03")
    assert cited(answer) == ["glacier"] and "1 undated paper" in " ".join(answer.notes)
    assert [hit.id for hit in engine.run(Search(query="maps", author="Chen")).papers] == ["flood"]


def test_a_name_is_not_found_in_a_word_with_the_same_stem(ask, engine, tmp_path):
    rows = [
        {"id": "name", "abstract": "We evaluate on ACTE."},
        {"id": "word", "abstract": "Wolves act in packs."},
    ]
    engine.run(Add(paths=[str(write_lines(tmp_path / "acts.jsonl", rows))]))
    assert cited(ask("which papers mention ACTE?")) == cited(ask("which papers use ACTE?")) == ["name"]


def test_judging_stops_once_a_list_is_full(ask, engine, tmp_path):
    engine.run(Add(paths=[str(numbered_papers(tmp_path / "lakes.jsonl", range(30)))]))
    short, whole = (ask("which papers sample lakes?", all=flag) for flag in (False, True))
    assert not short.coverage.complete and "20 of 24 or more" in short.notes[0]
    assert (len(whole.sources), whole.coverage.complete) == (30, True)


def test_a_long_list_shows_twenty_and_says_that_there_are_more(ask, engine, tmp_path):
    engine.run(Add(paths=[str(numbered_papers(tmp_path / "lakes.jsonl", range(23)))]))
    short, whole = (ask("which papers mention plankton?", all=flag) for flag in (False, True))
    assert (len(short.sources), short.coverage.complete, "--all" in short.notes[0]) == (20, False, True)
    assert (len(whole.sources), whole.coverage.complete) == (23, True)


@pytest.mark.parametrize(
    "query", ['radar" OR (', "NEAR(radar)", "radar*'; DROP TABLE papers; --", "title:radar"]
)
def test_a_query_is_never_search_syntax(engine, query):
    assert "glacier" in [hit.id for hit in engine.run(Search(query=query, k=2)).papers]


@pytest.mark.parametrize(
    ("claim", "paper", "verdict"),
    [
        ("Flower strips increase the number of bumblebees.", None, "supported"),
        ("Flower strips reduce the number of bumblebees.", "bees", "contradicted"),
        ("Volcanic ash grounds aircraft.", None, "not_found"),
    ],
)
def test_check(engine, claim, paper, verdict):
    result = engine.run(Check(claim=claim, paper=paper))
    assert result.verdict == verdict
    assert any("bumblebees" in citation.quote for citation in result.citations) == (verdict != "not_found")


def test_the_python_api_and_its_llamaindex_objects(home, tmp_path):
    with Library.open(home) as library:
        assert library.add(numbered_papers(tmp_path / "lakes.jsonl", [1])).added == 1
        assert library.search("coral", k=1, since="2025-03").papers[0].id == "reef"
        answer = library.ask("what is ReefScan?", quotes_only=True)
        assert "Okafor" in library.ask("who wrote it?", history=[answer]).text
        assert library.as_retriever(k=1).retrieve("crevasses")[0].node.id_ == "glacier"
        response = library.as_query_engine(quotes_only=True).query("what is ReefScan?")
        assert "[1]" in str(response) and response.source_nodes[0].node.id_ == "reef"
        assert library.remove("n1").removed == 1 and len(library.list()) == 5
        assert library.show("reef").title in library.export("reef", format="ris")

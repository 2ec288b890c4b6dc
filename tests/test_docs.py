"""The reference pages match the program. `python -m tests.test_docs` writes the commands' page again."""

import re
from pathlib import Path

from typer.main import get_command

from rag.cli import ask, main
from rag.evaluation.metrics import METRICS
from rag.settings import Settings

ROOT = Path(__file__).parent.parent
OPENING = """# Commands

`--json` prints JSON, and nothing else, on standard output; progress and warnings go to standard error.
The exit status is 0 when done, 1 when anything failed, and 2 for wrong usage. `--debug` adds a traceback.

A `--batch` file has one object a line: `{"id", "question", "history"?}`, or `{"id", "claim", "paper"?}` for
`rag check`. Results come in the same order, with the same `id`.
"""


def command_reference():
    commands = {"ask": get_command(ask.app)}
    commands |= {f"rag {name}": command for name, command in get_command(main.app).commands.items()}
    sections = [OPENING]
    for name, command in commands.items():
        context = command.context_class(command, info_name=name)
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        options = [p.get_help_record(context) for p in command.params if p.param_type_name == "option"]
        lines = "".join(f"{flag:<24} {text}".rstrip() + "\n" for flag, text in options)
        heading = " ".join([name, *arguments])
        sections.append(f"## `{heading}`\n\n{command.help}\n\n```\n{lines}```\n")
    return "\n".join(sections)


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_command_reference_is_the_programs_own():
    assert page("commands.md") == command_reference()


def test_every_setting_and_metric_is_documented():
    assert [name for name in Settings.model_fields if f"{name.upper()}`" not in page("settings.md")] == []
    assert [name for name in METRICS if f"`{name}`" not in page("evaluation.md")] == []


def test_the_readme_links_every_page():
    linked = re.findall(r"\]\((docs/[^)#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert set(linked) == {f"docs/{path.name}" for path in (ROOT / "docs").iterdir()}


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(command_reference(), "utf-8")

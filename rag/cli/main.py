"""The `rag` command."""

from rag.cli import evaluate, papers, program, queries, upkeep

app = program.new_app(help="Keep a library of abstracts; `ask` answers from it.", epilog=program.DEBUG_HELP)
app.command()(papers.add)
app.command()(papers.sync)
app.command("list")(papers.list_papers)
app.command()(papers.show)
app.command()(papers.remove)
app.command()(papers.export)
app.command()(queries.search)
app.command()(queries.check)
app.command("eval")(evaluate.evaluate)
app.command()(upkeep.serve)
app.command()(upkeep.status)
app.command()(upkeep.stop)
app.command()(upkeep.reindex)


def main() -> None:
    program.execute(app, "rag")

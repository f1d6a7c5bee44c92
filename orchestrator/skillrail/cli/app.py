"""Puts the commands together."""

import typer

from skillrail.cli import (
    dlq,
    inspecting,
    operating,
    planning,
    running,
    services,
    serving,
    settling,
    skills,
)

app = typer.Typer(
    help="Turns a request into a chain of Celery tasks, one per skill, and sees it through.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, secrets among them
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    running.run,
    running.submit,
    planning.plan,
    running.status,
    inspecting.runs,
    inspecting.logs,
    inspecting.workers,
    settling.retry,
    settling.resolve,
    settling.cancel,
    settling.approve,
    settling.reject,
    services.worker,
    serving.serve,
    services.flower,
    operating.mcp,
    services.up,
    services.down,
    services.backup,
    operating.doctor,
):
    app.command()(command)
app.command("eval")(planning.evaluate)
skills.app.command()(operating.stats)
app.add_typer(dlq.app, name="dlq")
app.add_typer(skills.app, name="skills")

"""Puts the commands together."""

import typer

from skillrail.cli.commands import control, dlq, doctor, plan, run, runs, serve, services, skills

app = typer.Typer(
    help="Turns a request into a chain of Celery tasks, one per skill, and sees it through.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, secrets among them
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    run.run,
    run.submit,
    plan.plan,
    run.status,
    runs.runs,
    runs.logs,
    runs.workers,
    control.retry,
    control.resolve,
    control.cancel,
    control.approve,
    control.reject,
    services.worker,
    serve.serve,
    services.flower,
    doctor.mcp,
    services.up,
    services.down,
    services.backup,
    doctor.doctor,
):
    app.command()(command)
app.command("eval")(plan.evaluate)
skills.app.command()(doctor.stats)
app.add_typer(dlq.app, name="dlq")
app.add_typer(skills.app, name="skills")

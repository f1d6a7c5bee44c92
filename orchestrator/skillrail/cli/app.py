"""Puts the commands together."""

from importlib import import_module

import typer

#: In the order of the help: each command's module under `commands/`, and its function or group.
COMMANDS = {
    "run": "run.run",
    "submit": "run.submit",
    "plan": "plan.plan",
    "status": "run.status",
    "runs": "runs.runs",
    "logs": "runs.logs",
    "workers": "runs.workers",
    "retry": "control.retry",
    "resolve": "control.resolve",
    "cancel": "control.cancel",
    "delete": "bulk.delete",
    "approve": "control.approve",
    "reject": "control.reject",
    "minutes": "minutes.minutes",
    "correct": "minutes.correct",
    "signal": "control.signal",
    "pause": "pauses.pause",
    "resume": "pauses.resume",
    "worker": "services.worker",
    "serve": "services.serve",
    "flower": "services.flower",
    "mcp": "doctor.mcp",
    "up": "services.up",
    "down": "services.down",
    "backup": "services.backup",
    "doctor": "doctor.doctor",
    "eval": "plan.evaluate",
    "dlq": "dlq.app",
    "skills": "skills.app",
}


def make_app(wanted: str) -> typer.Typer:
    """With only the `wanted` command, if there is one of that name: each takes time to load."""
    app = typer.Typer(
        help="Turns a request into a chain of Celery tasks, one per skill, and sees it through.",
        callback=lambda: None,  # or a single command would become the program itself
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they would print local variables, secrets among them
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        module, member = COMMANDS[name].split(".")
        command = getattr(import_module(f"skillrail.cli.commands.{module}"), member)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app

"""`worker`, `serve`, `flower`, `up`, `down` and `backup`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from skillrail.cli.output import note, reporting_errors
from skillrail.local.ports import check_port, is_loopback
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail.local.stack import Stack

LOOPBACK = "127.0.0.1"
FLOWER_PORT = 5555
WEB_PORT = 8000
#: On SIGTERM, callers that still wait for a skill are cut off after this. Their runs go on.
DRAIN_SECONDS = 5


def worker(
    concurrency: Annotated[
        int | None, typer.Option("--concurrency", "-c", min=1, help="Steps at a time.")
    ] = None,
    queues: Annotated[
        str, typer.Option("--queues", "-Q", help="Comma-separated. Default: every queue.")
    ] = "",
) -> None:
    """Run a worker. SIGTERM or Ctrl-C lets its running steps finish."""
    with reporting_errors():
        _stack().ensure(with_worker=False)
    _become("skillrail_worker", f"-Q={queues}", *([f"-c={concurrency}"] if concurrency else []))


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = WEB_PORT,
    host: Annotated[str, typer.Option(help="Any other needs SKILLRAIL_API_TOKEN.")] = LOOPBACK,
) -> None:
    """Run the HTTP API and the console."""
    with reporting_errors():
        import uvicorn

        from skillrail.web.app import create_app

        app = create_app((stack := _stack()).settings, host)
        check_port(host, port)
        stack.ensure()
    note(f"The console is at http://{f'[{host}]' if ':' in host else host}:{port}")
    uvicorn.run(
        app,
        host=host,
        port=port,
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )


def flower(
    port: Annotated[int, typer.Option(min=1, max=65535)] = FLOWER_PORT,
    host: Annotated[str, typer.Option(help="Any other needs FLOWER_BASIC_AUTH.")] = LOOPBACK,
) -> None:
    """Run Flower, which shows each attempt as a Celery task."""
    with reporting_errors():
        if not is_loopback(host) and not os.environ.get("FLOWER_BASIC_AUTH"):
            raise Refusal(
                f"Flower on {host} would be open to anyone.",
                suggestion="Set FLOWER_BASIC_AUTH=USER:PASSWORD.",
            )
        check_port(host, port)
        _stack().ensure()
    note(f"Flower is at http://{host}:{port}")
    _become("skillrail_worker.flower", f"--address={host}", f"--port={port}")


def up(
    workers: Annotated[int, typer.Option(min=0, help="How many workers.")] = 1,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The console's.")] = WEB_PORT,
    flower_port: Annotated[int, typer.Option(min=1, max=65535)] = FLOWER_PORT,
) -> None:
    """Run Redis, workers, the console and Flower in the foreground, until Ctrl-C."""
    with reporting_errors():
        from skillrail.local.foreground import run_in_foreground

        check_port(LOOPBACK, port)
        check_port(LOOPBACK, flower_port)
        if flower_port != FLOWER_PORT:
            os.environ.setdefault("SKILLRAIL_FLOWER_URL", f"http://{LOOPBACK}:{flower_port}")
        services = [["worker"]] * workers
        services += [["serve", "--port", str(port)], ["flower", "--port", str(flower_port)]]
        run_in_foreground(_stack(), services, note)


def down() -> None:
    """Stop the private Redis and worker. Runs are kept, and go on at the next start."""
    with reporting_errors():
        note("Stopped." if _stack().stop() else "Nothing was running.")


def backup(file: Annotated[Path, typer.Argument(help="The RDB file to write.")]) -> None:
    """Save all that Redis holds. Copy the file store afterwards."""
    with reporting_errors():
        from skillrail.local.backup import back_up

        files = back_up(_stack(), file)
    note(f"Saved Redis to {file}. Now copy the files in {files}.")


def _stack() -> "Stack":
    from skillrail.local.stack import Stack
    from skillrail.settings import load_settings

    return Stack(load_settings(), tell=note)


def _become(module: str, *arguments: str) -> NoReturn:
    """Keeps the pid, so that a supervisor's signals reach the service."""
    from skillrail.local.processes import python_module

    os.execv(sys.executable, python_module(module, *arguments))

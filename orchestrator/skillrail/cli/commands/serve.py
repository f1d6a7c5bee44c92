"""`serve`."""

from typing import Annotated

import typer

from skillrail.cli.output import note, reporting_errors

WEB_PORT = 8000
#: On SIGTERM, callers that still wait for a skill are cut off after this. Their runs go on.
DRAIN_SECONDS = 5


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = WEB_PORT,
    host: Annotated[str, typer.Option(help="Any other needs SKILLRAIL_API_TOKEN.")] = "127.0.0.1",
) -> None:
    """Run the HTTP API and the console."""
    with reporting_errors():
        import uvicorn

        from skillrail.local.ports import check_port
        from skillrail.local.stack import Stack
        from skillrail.settings import load_settings
        from skillrail.web.app import create_app

        settings = load_settings()
        app = create_app(settings, host)
        check_port(host, port)
        Stack(settings, tell=note).ensure()
    note(f"The console is at http://{f'[{host}]' if ':' in host else host}:{port}")
    uvicorn.run(
        app,
        host=host,
        port=port,
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )

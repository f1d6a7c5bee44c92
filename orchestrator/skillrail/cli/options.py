"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Request = Annotated[str | None, typer.Argument(help="What you want, in English or Chinese.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.")]
Skills = Annotated[
    list[str] | None,
    typer.Option("--skill", "-s", metavar="NAME", help="Use this skill; several form a chain."),
]
InputFile = Annotated[Path | None, typer.Option("--file", "-f", help="The input `file`.")]
Inputs = Annotated[
    list[str] | None,
    typer.Option("--input", "-i", metavar="KEY=VALUE", help="An input; KEY=@PATH is a file."),
]
Key = Annotated[
    str | None, typer.Option("--key", help="A repeat with this key returns the first run.")
]
Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Confirm the request's time, and any unused words.")
]
At = Annotated[
    str | None, typer.Option("--at", metavar="TIME", help="Start then, as in 2027-01-31T09:00.")
]
Delay = Annotated[
    str | None, typer.Option("--delay", metavar="DURATION", help="Start after 90s, 5m, 2h or 3d.")
]
NoUndo = Annotated[bool, typer.Option("--no-undo", help="Leave what its steps have done.")]
Out = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Save the output files.")]
Step = Annotated[str | None, typer.Option("--step", help="Which step, where several wait.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]

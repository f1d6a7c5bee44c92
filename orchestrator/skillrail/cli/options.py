"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Request = Annotated[str | None, typer.Argument(help="What you want, in English or Chinese.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.")]
SkillName = Annotated[str, typer.Argument(metavar="NAME", help="The skill's name.")]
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
Priority = Annotated[str | None, typer.Option("--priority", help="high, normal or low.")]
Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="KEY=VALUE", help="To find the run by.")
]
Notify = Annotated[
    list[str] | None,
    typer.Option(
        "--notify", metavar="CHANNEL", help="Tell it when the run ends or needs a person."
    ),
]

# Choosing runs.
OneRun = Annotated[str | None, typer.Argument(metavar="[RUN]", help="The run's id.")]
Everything = Annotated[bool, typer.Option("--all", help="Every run that the filters find.")]
NoQuestion = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
State = Annotated[str | None, typer.Option("--state", help="Only runs in this state.")]
OfSkill = Annotated[str | None, typer.Option("--skill", help="Only runs that use this skill.")]
HasLabels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="KEY=VALUE", help="Only runs with this label."),
]
HasKey = Annotated[str | None, typer.Option("--key", help="Only runs submitted with this key.")]
Search = Annotated[
    str | None,
    typer.Option("--search", help="Only runs with this in the request, title or file names."),
]
Since = Annotated[
    str | None,
    typer.Option("--since", metavar="TIME", help="Only runs made since then, or in the last 3d."),
]
Until = Annotated[
    str | None,
    typer.Option("--until", metavar="TIME", help="Only runs made before then, or over 3d ago."),
]
HasPriority = Annotated[str | None, typer.Option("--priority", help="Only runs of this priority.")]

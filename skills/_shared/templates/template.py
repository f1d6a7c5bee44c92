"""The template that an input names or holds."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

from skillrail import Context, DataError, File, SkillError
from skillrail.sdk.text import read_text

from . import sandbox

MAX_TEMPLATE_KB = 100
#: For a machine so busy that the limit on CPU time is never reached.
MAX_WALL_SECONDS = 50

#: Each built-in template, with its spellings less case, spaces and hyphens.
_BUILT_IN = {
    "standard": "standard|default|normal|标准|默认",
    "stand-up": "(?:daily)?standups?|daily|scrum|(?:每日)?站会|晨会",
    "decisions-only": "(?:only|just)?(?:the)?decisions?(?:only)?|(?:仅|只要?)?决[议定]",
}


@dataclass(frozen=True)
class Template:
    name: str
    #: None for a built-in one.
    source: str | None = None

    def fill(self, variables: dict[str, Any]) -> tuple[str, str]:
        """The Markdown of the document, and that of the chat post."""
        both = [variables | {"chat": is_chat} for is_chat in (False, True)]
        if self.source is None:
            document, post = (sandbox.fill_built_in(self.name, each) for each in both)
        else:
            document, post = self._fill_apart(both)
        return document, post

    def _fill_apart(self, variables: list[dict[str, Any]]) -> list[str]:
        try:
            done = subprocess.run(
                [sys.executable, "-P", sandbox.__file__],
                input=json.dumps({"source": self.source, "variables": variables}).encode(),
                capture_output=True,
                timeout=MAX_WALL_SECONDS,
                check=True,
            )
        except subprocess.SubprocessError:
            limits = f"{sandbox.MAX_CPU_SECONDS} seconds or {sandbox.MAX_MEMORY_MB} MB"
            raise self.fault(f"it needs more than {limits}") from None
        answer = json.loads(done.stdout)
        if "error" in answer:
            raise self.fault(answer["error"], answer["line"])
        return list(answer["texts"])

    def fault(self, reason: str, line: int | None = None) -> SkillError:
        where = f"{self.name}, line {line}" if line else self.name
        return SkillError(
            f"The template {where}: {reason.rstrip('.')}{'' if reason.endswith('?') else '.'}",
            code="INVALID_TEMPLATE",
            suggestion="Correct the file, and give it again as `template`.",
        )


def find_template(given: File | str | None, ctx: Context) -> Template:
    if isinstance(given, File):
        return _read(given, ctx)
    spelt = re.sub(r"[\W_]|template|layout|模板", "", (given or "standard").casefold())
    for name, spellings in _BUILT_IN.items():
        if re.fullmatch(spellings, spelt):
            return Template(name)
    raise SkillError(
        f"No built-in template is called {given!r:.100}.",
        code="UNKNOWN_TEMPLATE",
        suggestion=f"Name one of {', '.join(_BUILT_IN)}, or attach your own as a file.",
        hints={"add": {"files": ["template"]}},
    )


def _read(file: File, ctx: Context) -> Template:
    try:
        if file.size > MAX_TEMPLATE_KB * 1000:
            raise Template(file.name).fault(f"it is larger than {MAX_TEMPLATE_KB} kB")
        return Template(file.name, read_text(ctx.path(file), file.name, None, ctx.log.info))
    except DataError as error:
        if error.code != "UNREADABLE_TEXT":
            raise
        raise Template(file.name).fault("it must be plain text, with Markdown and Jinja") from error

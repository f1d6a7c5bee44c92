"""Skills written into a temporary root."""

import json
import os
import subprocess
import sys
import textwrap

import yaml

from skillrail.catalog.catalog import Catalog
from skillrail.settings import Settings

ECHO = "def run(params):\n    return params\n"


def schema(*required, closed=False, **fields):
    """`schema("n", n="integer")`: a field is a type's name, or a schema."""
    declared = {k: {"type": v} if isinstance(v, str) else v for k, v in fields.items()}
    rules = {"additionalProperties": False} if closed else {}
    return {"type": "object", "properties": declared, "required": list(required), **rules}


class SkillFolders:
    def __init__(self, place):
        self.place = place
        self.root = place / "skills"

    def add(self, name, code=ECHO, /, *, at=None, body="", **manifest):
        """With `main_workflow`, `handler` or a `body`, the skill has no main.py."""
        fields = {"name": name, "description": f"Does {name}.", **manifest}
        text = yaml.safe_dump(json.loads(json.dumps(fields)), allow_unicode=True, sort_keys=False)
        folder = self.write(f"{at or name}/SKILL.md", f"---\n{text}---\n{body}").parent
        if not (body or manifest.keys() & {"main_workflow", "handler"}):
            self.write(f"{at or name}/main.py", textwrap.dedent(code))
        return folder

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def catalog(self, **settings):
        given = {"home": self.place / "home", "skills_path": [self.root], "builtin_skills": False}
        return Catalog(Settings(**given | settings))

    def command(self, *arguments, **variables):
        return self.skillrail("skills", *arguments, **variables)

    def skillrail(self, *arguments, terminal=None, **variables):
        """Runs the command as a user would."""
        environment = os.environ | {
            "SKILLRAIL_HOME": str(self.place / "home"),
            "SKILLRAIL_BUILTIN_SKILLS": "false",
            **variables,
        }
        main = "from skillrail.cli import main; main()"
        return subprocess.run(
            [sys.executable, "-P", "-c", main, *map(str, arguments)],
            cwd=self.place,
            env=environment,
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=terminal or subprocess.PIPE,
            text=True,
            check=False,
        )

"""The command's output where the locale is not UTF-8, as in cron or a pipe on Windows."""

import json
import os
import subprocess
import sys
from pathlib import Path


def test_letters_that_the_locale_lacks_are_escaped(tmp_path):
    (tmp_path / "t.csv").write_text("shop,amount\nCafé 宁波,2\n", encoding="utf-8")
    command = [Path(sys.executable).with_name("skillrail"), "skills", "call", "table_report"]
    command += ["-f", "t.csv", "-i", "group_by=shop", "-i", "sum=amount"]
    env = os.environ | {"PYTHONIOENCODING": "ascii", "SKILLRAIL_HOME": str(tmp_path / "home")}

    def printed(*options):
        return subprocess.check_output([*command, *options], cwd=tmp_path, env=env)

    assert json.loads(printed("--json"))["result"]["rows"][0]["shop"] == "Café 宁波"
    assert rb"\u5b81\u6ce2" in printed()

"""Has uv use the package index that pip is set to, since a machine is usually set up for pip."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

_NAMES_AN_INDEX = re.compile(r"^\s*(-i\b|--(no-)?index|(no-)?index\S*\s*=|\[\[.*index)", re.M)
_UV_VARIABLES = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_CONFIG_FILE")


def as_pip_would(source: Path) -> tuple[dict[str, str], list[str]]:
    """Variables and arguments for `uv pip install`; none if uv or `source` names an index."""
    user = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    folders = (*source.parents, user / "uv", Path("/etc/uv"))
    files = filter(Path.is_file, [source, *(folder / "uv.toml" for folder in folders)])
    texts = (file.read_text("utf-8-sig", errors="replace") for file in files)
    if any(map(os.environ.get, _UV_VARIABLES)) or any(map(_NAMES_AN_INDEX.search, texts)):
        return {}, []
    pip = _settings_of_pip()
    # Not as arguments, since an address may hold a password.
    variables = {
        "UV_DEFAULT_INDEX": pip.get("index-url"),
        "UV_EXTRA_INDEX_URL": " ".join(pip.get("extra-index-url", "").split()),
        "UV_INDEX_STRATEGY": pip.get("extra-index-url") and "unsafe-best-match",  # pip's way
        "UV_FIND_LINKS": ",".join(pip.get("find-links", "").split()),
        "SSL_CERT_FILE": pip.get("cert"),
    }
    is_offline = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
    unset = {name: value for name, value in variables.items() if value and name not in os.environ}
    return unset, ["--no-index"] * is_offline


def _settings_of_pip() -> dict[str, str]:
    """Empty where there is no pip."""
    command = [sys.executable, "-P", "-m", "pip", "config", "list"]
    listed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return {
        name: ast.literal_eval(value)
        for section in ("global", "install", ":env:")
        for name, value in re.findall(rf"^{section}\.([\w-]+)=(.+)$", listed.stdout, re.M)
    }

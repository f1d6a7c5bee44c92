"""Small wheels, so that environments are built with no index."""

import zipfile
from importlib import metadata
from pathlib import Path

OFFLINE = "--no-index\n--find-links wheels\n"


def make_wheel(folder: Path, name: str, version: str, files: dict[str, str] | None = None) -> Path:
    info = f"{name}-{version}.dist-info"
    contents = (files or {f"{name}/__init__.py": f"VERSION = {version!r}\n"}) | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    contents[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*contents, f"{info}/RECORD"])
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in contents.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return wheel


def pin(skill: Path, **versions: str) -> None:
    for name, version in versions.items():
        make_wheel(skill / "wheels", name, version)
    pins = "".join(f"{name}=={version}\n" for name, version in versions.items())
    (skill / "requirements.txt").write_text(OFFLINE + pins)


def pin_installed(skill: Path, *names: str) -> None:
    """Real packages of pure Python, copied from the tests' own environment."""
    for name in names:
        site = Path(str(metadata.distribution(name).locate_file("")))
        files = {str(f.relative_to(site)): f.read_text() for f in (site / name).rglob("*.py")}
        make_wheel(skill / "wheels", name, "1", files)
    (skill / "requirements.txt").write_text(OFFLINE + "\n".join(names))


def pin_pydantic_1(skill: Path) -> None:
    """The real one, which pydantic 2 carries inside it."""
    site = Path(str(metadata.distribution("pydantic").locate_file("")))
    files = {
        f"pydantic/{file.name}": file.read_text().replace("pydantic.v1", "pydantic")
        for file in (site / "pydantic" / "v1").glob("*.py")
    }
    files["typing_extensions.py"] = (site / "typing_extensions.py").read_text()
    make_wheel(skill / "wheels", "pydantic", "1.10", files)
    (skill / "requirements.txt").write_text(OFFLINE + "pydantic==1.10\n")

"""Copies the files in a run's output to a folder."""

import os
import shutil
from pathlib import Path

from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import FileStore, files_in
from skillrail.sdk.values import Json


def check_writable(folder: Path) -> None:
    """For before a run, since a refusal after its effects would invite a repeat."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise Refusal(
            f"Files cannot be saved in {folder}: {nearest} is not a folder that you can write to.",
            code="CANNOT_SAVE",
            suggestion="Choose another folder.",
        )


def save_files(output: Json, files: FileStore, folder: Path) -> list[Path]:
    """Each goes under its own name; of two with one name, the second gets a number."""
    saved: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in dict.fromkeys(files_in(output)):
            name = Path(Path(file.name).name.lstrip(".") or file.sha256[:12])
            path, repeat = folder / name, 1
            while path in saved:
                repeat += 1
                path = folder / f"{name.stem}-{repeat}{name.suffix}"
            shutil.copyfile(files.local_path(file), path)
            saved.append(path)
    except OSError as error:
        raise Refusal(
            f"The files cannot be saved in {folder}: {error.strerror}.",
            code="CANNOT_SAVE",
            suggestion="They are kept with the run: save them in another folder.",
            hints={"save": {}},
        ) from error
    return saved

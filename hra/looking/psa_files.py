"""A PSA comes as several files, which are imported together."""

from contextlib import suppress
from pathlib import Path

from hra.psa.importing import MARD

_OPENING = 100_000


def is_open_psa(content: bytes) -> bool:
    return b"<opsa-mef" in content[:_OPENING]


def psa_sets(path: Path) -> list[list[Path]]:
    """The sets of a PSA's files that a folder or one MAR-D file may stand for, likeliest first.

    Files of one name are of one project. A folder may hold several, or one under several names.
    """
    is_folder = path.is_dir()
    if not (is_folder or (path.suffix.lower() in MARD and path.is_file())):
        return []
    files: list[Path] = []
    with suppress(OSError):
        files = sorted(f for f in (path if is_folder else path.parent).iterdir() if f.is_file())
    mard = [file for file in files if file.suffix.lower() in MARD]
    stems = dict.fromkeys(file.stem.casefold() for file in (mard if is_folder else [path]))
    sets = [*([file for file in mard if file.stem.casefold() == stem] for stem in stems), mard]
    if is_folder:
        models = list(filter(_is_model, files))
        sets += [models, *([model] for model in models)]
    else:
        sets.append([path])
    return [list(each) for each in dict.fromkeys(map(tuple, sets)) if each]


def _is_model(file: Path) -> bool:
    if file.suffix.lower() == ".xml":
        with suppress(OSError), file.open("rb") as stream:
            return is_open_psa(stream.read(_OPENING))
    return False

"""The pictures in the analyst's text. The study keeps them, so that no report reads a file."""

import io
from base64 import b64decode, b64encode
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import read_file
from hra.blocks.document import Picture
from hra.blocks.own_text import picture_files
from hra.store.about import PICTURE, About, StoredPicture
from hra.store.store import Change, Store

_MOST_PIXELS, _LONGEST_SIDE = 50_000_000, 2000


def keep_pictures(store: Store, change: Change, about: About, given: list[str]) -> None:
    """Reads the files that the `given` texts name, and drops the pictures that no text shows."""
    for name in (name for text in given for name in picture_files(text)):
        file = next(filter(Path.is_file, [Path(name), store.path.parent / name]), None)
        if file:
            change.put(PICTURE, name, _read(file))
        elif not store.hash(PICTURE, name):
            raise HraError(f"There is no picture {name}. Name a PNG or JPEG file on this machine.")
    shown = {
        name for text in (about.summary, *about.texts.values()) for name in picture_files(text)
    }
    for name in {*store.keys(PICTURE)} - shown:
        change.delete(PICTURE, name)


def _read(file: Path) -> StoredPicture:
    """Only its pixels are kept, and not where or by whom it was taken."""
    from PIL import Image, ImageOps

    content, stream = io.BytesIO(read_file(file).content), io.BytesIO()
    try:
        image = Image.open(content, formats=["PNG", "JPEG"])
        if image.width * image.height > _MOST_PIXELS:
            raise Image.DecompressionBombError
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise HraError(f"{file} has over {_MOST_PIXELS:,} pixels. Make it smaller.") from None
    except (OSError, SyntaxError):
        raise HraError(f"{file} is no whole PNG or JPEG picture. Save it as one.") from None
    upright.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    upright.info.clear()
    upright.save(stream, "PNG")
    return StoredPicture(png=b64encode(stream.getvalue()).decode(), size=upright.size)


def picture_of(store: Store, name: str) -> Picture | None:
    stored = store.get(PICTURE, name)
    return Picture("", b64decode(stored.png), stored.size) if stored else None

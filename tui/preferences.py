"""What the workbench remembers between runs: recent studies, and the theme."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hra.base import HraError, state_folder, write_whole

_MOST_RECENT = 8


def _file() -> Path:
    return state_folder() / "workbench.json"


@dataclass
class Preferences:
    """None of it is anyone's work, so a file that cannot be read or written is passed over."""

    recent: list[str] = field(default_factory=list)
    is_light: bool = False

    @classmethod
    def read(cls) -> "Preferences":
        with suppress(OSError, ValueError, TypeError, KeyError):
            stated = json.loads(_file().read_bytes())
            return cls(list(map(str, stated["recent"])), bool(stated["is_light"]))
        return cls()

    def write(self) -> None:
        with suppress(OSError, HraError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            write_whole(_file(), json.dumps(asdict(self)).encode())

    def remember(self, study: Path) -> None:
        self.recent = list(dict.fromkeys([str(study.resolve()), *self.recent]))[:_MOST_RECENT]
        self.write()

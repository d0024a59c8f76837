"""Every command, its Python call and each tab, on the demo and a plant at two sizes, worst first.

Run it with: python -m benchmarks.everything [PATTERN ...]
"""

import argparse
import multiprocessing
import os
import pkgutil
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

import hra
import tui.blocks
from benchmarks.command_lines import REFUSED, lines_of, timed_commands, uses_the_study
from benchmarks.scenes import SIZES, STUDY, Scene, set_scene
from benchmarks.tabs import tab_times
from tui.cli.main import main as run_command

HRA = [sys.executable, "-c", "from tui.cli.main import main; main()"]
# A program's least work: to start Python with the libraries that a study needs, and read its file.
BASELINE = [sys.executable, "-c", f"import numpy, pydantic, typer; open('{STUDY}', 'rb').read()"]
_LIBRARIES = "pandas scipy.stats scipy.optimize sklearn.feature_extraction.text matplotlib.figure"
_MOST_SECONDS = 150
# The most seconds from start to end, by size.
TARGETS = {
    **{key: {"K = 10": 1.5} for key in ["status*", "failures list", "reports suggest*"]},
    **{key: {"K = 10": 10} for key in ["check", "moved", "freeze"]},
    "report": {"demo": 3, "K = 1": 8, "K = 10": 80},
    "the first screen": {"K = 10": 1.5},
    "*tab *": {"K = 10": 0.5},
    "key *": {"K = 10": 0.1},
}
Times = dict[str, dict[str, float]]


class RefusedError(Exception):
    pass


def in_python(folder: Path, words: list[str]) -> float:
    """In a process whose libraries are loaded already, with nothing laid out for the screen."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        seconds, code = pool.submit(_call, folder, words).result()
    if code not in (0, 1) and tuple(words[:2]) != REFUSED:
        said = " ".join((folder / "said.txt").read_text().split())[-300:]
        raise RefusedError(f"hra {' '.join(words)}: {code} {said}")
    return seconds


def _call(folder: Path, words: list[str]) -> tuple[float, object]:
    os.chdir(folder)
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"It took over {_MOST_SECONDS} s."))
    signal.alarm(_MOST_SECONDS)
    tui.blocks.renderables = lambda *_: ()
    with Path(os.devnull).open("r+") as nowhere, Path("said.txt").open("w") as said:
        sys.stdin, sys.stdout, sys.stderr = nowhere, nowhere, said
        started, code = time.perf_counter(), 0
        try:
            run_command(words)
        except SystemExit as end:
            code = end.code or 0
        return time.perf_counter() - started, code


def from_start_to_end(folder: Path, command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return time.perf_counter() - started


def copy_of(source: Path, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    os.environ["HRA_STATE"] = str(folder / "state")
    return folder


def command_times(name: str, scene: Scene, scratch: Path, calls_only: bool) -> tuple[float, float]:
    """Of the command and of its call. Each has its own copy of the scene."""
    *preparing, words = lines_of(name, scene)
    ready = scene.folder
    if preparing:
        folder = copy_of(ready, scratch / "run")
        for line in preparing:
            in_python(folder, line)
        ready = copy_of(folder, scratch / "ready")
    call = in_python(copy_of(ready, scratch / "run"), words)
    if calls_only:
        return call, call
    return from_start_to_end(copy_of(ready, scratch / "run"), [*HRA, *words]), call


def load_everything() -> None:
    for module in pkgutil.walk_packages(hra.__path__, "hra."):
        with suppress(ImportError):
            import_module(module.name) if not module.name.endswith("neural") else None
    for library in _LIBRARIES.split():
        import_module(library)
    # A first command spends longer than this on loading them, and so keeps what it has learnt.
    import_module("hra.ratings.shelf").LEAST_SECONDS = 0


def table(commands: Times, calls: Times, sizes: list[str], baseline: float) -> Iterator[str]:
    def at_largest(times: dict[str, float]) -> float:
        return [*times.values()][-1]

    yield f"| Work | {' | '.join(sizes)} | Its call | Growth | Against the baseline | Target |"
    yield "| --- " * (len(sizes) + 5) + "|"
    for name, times in sorted(commands.items(), key=lambda row: -at_largest(row[1])):
        # Growth shows in the call, since a command spends a fixed time on starting.
        work = calls.get(name, times)
        cells = [f"{times[size]:.2f} s" if size in times else "" for size in sizes]
        cells += [f"{at_largest(work):.2f} s" if name in calls else ""]
        cells += [
            f"{work['K = 10'] / work['K = 1']:.1f}×" if {"K = 1", "K = 10"} <= {*work} else ""
        ]
        cells += [f"{at_largest(times) / baseline:.1f}×"]
        cells += ["; ".join(f"MISSED at {size}" for size in missed(name, times))]
        yield f"| {name} | {' | '.join(cells)} |"


def missed(name: str, times: dict[str, float]) -> list[str]:
    limits = next((own for pattern, own in TARGETS.items() if fnmatch(name, pattern)), {})
    return [size for size, limit in limits.items() if times.get(size, 0) > limit]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of commands, or: tabs")
    parser.add_argument("--size", action="append", choices=SIZES, help="only this one")
    parser.add_argument("--calls", action="store_true", help="only the Python calls")
    parser.add_argument("--keep", type=Path, help="a folder for the studies, to use them again")
    asked = parser.parse_args()
    names = [n for n in timed_commands() if any(fnmatch(n, p) for p in asked.patterns)]
    commands: Times = {}
    calls: Times = {}
    refusals = []
    load_everything()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for size in asked.size or SIZES:
            os.environ["HRA_STATE"] = str(scratch / "state")
            folder = (asked.keep or scratch).resolve() / size.replace(" ", "")
            # A process of its own, so that this one keeps nothing that a call could use.
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
                scene = pool.submit(set_scene, folder, size).result()
            baseline = min(from_start_to_end(scene.folder, BASELINE) for _ in range(3))
            for name in names:
                if name in commands and not uses_the_study(name, scene):
                    continue
                try:
                    whole, call = command_times(name, scene, scratch, asked.calls)
                except RefusedError as refusal:
                    refusals.append(f"{size}: {refusal}")
                    print(refusals[-1], file=sys.stderr, flush=True)
                    continue
                commands.setdefault(name, {})[size], calls.setdefault(name, {})[size] = whole, call
                print(f"{size}: {name} {whole:.2f} s", file=sys.stderr, flush=True)
            if not asked.calls and any(fnmatch("tabs", pattern) for pattern in asked.patterns):
                for name, seconds in tab_times(copy_of(scene.folder, scratch / "run")):
                    commands.setdefault(name, {})[size] = seconds
    print(*refusals, f"The baseline took {baseline:.2f} s.", sep="\n")
    print(*table(commands, calls, asked.size or [*SIZES], baseline), sep="\n")
    sys.exit(bool(refusals) or any(missed(name, times) for name, times in commands.items()))


if __name__ == "__main__":
    main()

"""`hra run`."""

from pathlib import Path
from typing import Annotated

import hra
from hra.base import Ask
from tui.cli.commands import command
from tui.cli.options import Json, Replace
from tui.cli.output import note, progress, say, show


@command(example="study.plan.yaml -o results")
def run(
    plan: Annotated[Path, Ask(metavar="PLAN.yaml", help="Its paths are relative to itself.")],
    output: Annotated[Path, Ask(metavar="FOLDER", help="For the results.")],
    workers: Annotated[int | None, Ask(help="How many processes.", empty="all cores")] = None,
    cluster: Annotated[
        str | None, Ask(metavar="ADDRESS", help="A Dask scheduler, as tcp://HOST:8786.")
    ] = None,
    record: Annotated[
        bool, Ask(help="Add its analyses and variations to its study's report.")
    ] = False,
    author: str | None = None,
    as_json: Json = False,
    replace: Replace = False,
) -> None:
    """Run a scripted study. After an interruption, the same command goes on where it stopped."""
    with progress("Running", logged=True) as shown:
        done = hra.run_plan(plan, output, workers, cluster, shown, record, author, replace)
    note(*done.notes)
    if done.resumed:
        note(f"{done.resumed:,} of {done.parts:,} parts had been done by an earlier run.")
    if as_json:
        show([], True, done.to_dict)
    else:
        say(f"Wrote {', '.join(done.files)} in {output}.")

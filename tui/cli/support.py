"""`hra support`: decision support on a simulated process."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import hra.evidence
import hra.support
import hra.tables
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.evidence import check_before_training
from tui.cli.experiments import Presenting
from tui.cli.options import Json, read_model, unused
from tui.cli.output import note, progress, say, show

commands = Group("support", "Judge decision support on a simulated process.")

_MODEL = Ask(help="It holds an edited diagram.", argument=True, empty="the system's own")
_SYSTEM = Ask(help="From hra support train.", empty="the built-in one")
_TABLE = Ask(help="Write a row for each run: .csv or .xlsx.", output=True)
_DIAGRAM = Ask(help="Also write its diagram, to edit or import.", output=True)


@dataclass(frozen=True)
class Setup:
    """Its fields are the options that say what is simulated."""

    model: Annotated[Path | None, _MODEL] = None
    network: str | None = None
    system: Annotated[Path | None, _SYSTEM] = None
    environment: "hra.support.OwnEnvironment" = None

    def simulator(self) -> "hra.Simulator":
        return hra.Simulator(self._diagram(), hra.read_support(self.system), self.environment)

    def _diagram(self) -> "hra.Network | None":
        if not self.model:
            unused("without a study", network=self.network)
            return None
        if not hra.is_study(self.model):
            return read_model(self.model, self.network)
        with hra.open_study(self.model) as study:
            if name := study.experiments.diagram(self.network):
                return study.networks.get(name)
        note(f"{self.model.name} has no support diagram, so the system's own is used.")
        return None


@commands.command(
    calls=lambda: hra.evaluate_support,
    without=["simulator"],
    doing="Simulating",
    example="--record plant.hra",
)
def evaluate(call: Callable[..., "hra.Evaluation"], setup: Setup, present: Presenting) -> None:
    """Measure detection, warning time and tracking error, on seeds that training never saw."""
    present(call(simulator=setup.simulator()), "Decision support on simulated faults")


@commands.command(
    calls=lambda: hra.simulate_crews,
    without=["simulator"],
    doing="Simulating",
    example="--delay 120 --table crews.csv",
)
def crews(
    call: Callable[..., "hra.CrewTrial"],
    setup: Setup,
    present: Presenting,
    table: Annotated[Path | None, _TABLE] = None,
) -> None:
    """Count the failures of simulated crews, with and without support."""
    present(trial := call(simulator=setup.simulator()), "Simulated crews")
    if table:
        note(f"Wrote {hra.tables.write_rows(table, 'Runs', trial.header, trial.rows)}.")


@commands.command(example="--fault temperature-control -o run.csv")
def run(
    output: Annotated[Path, Ask(help="The run's log.", metavar="LOG.csv")],
    drill: "hra.support.Drill",
    crew: "hra.Crew",
    setup: Setup,
    as_json: Json = False,
) -> None:
    """Let a simulated operator meet a fault, and log the run."""
    simulator = setup.simulator()
    moments = simulator.simulate(*drill.on(simulator), crew).moments
    hra.tables.write_csv(output, hra.support.log_text(simulator.process, moments))
    outcome = {"simulated": True, "failed": moments[-1].failed or None, "log": str(output)}
    show([hra.support.event_table(moments)], as_json, lambda: outcome)
    note(f"Wrote {output}.")


@commands.command(example="--replay run.csv")
def console(
    drill: "hra.support.Drill",
    setup: Setup,
    replay: Annotated[Path | None, Ask(help="Watch a logged run.", metavar="LOG.csv")] = None,
) -> None:
    """Operate the simulated process yourself, or replay a run. The Lab tab has it too."""
    from tui.cli.workbench import require_terminal
    from tui.guard import print_faults
    from tui.screens.console import Console, ConsoleApp

    if replay:
        unused("in a replay", fault=drill.fault, no_support=not drill.supported)
    simulator = setup.simulator()
    process = simulator.process
    source = hra.read_log(replay, process) if replay else simulator.start(*drill.on(simulator))
    require_terminal()
    logged = ConsoleApp(Console(process, source, Path())).run()
    print_faults()
    if logged:
        say(f"The run is logged in {logged}.")


@commands.command(calls=lambda: hra.train_support, example="-o system.json")
def train(
    call: Callable[..., "hra.SupportSystem"],
    output: Annotated[Path, Ask(metavar="SYSTEM.json")],
    diagram: Annotated[Path | None, _DIAGRAM] = None,
    as_json: Json = False,
) -> None:
    """Train the diagram, the HMM and an agent for each fault. It takes some minutes."""
    check_before_training(output, diagram)
    with progress("Training", logged=True) as step:
        system = call(progress=step)
    system.write(output)
    if diagram:
        hra.write_network(hra.Network(system.diagram), diagram)
    card = hra.evidence.card_blocks(system.monitor)
    show(card, as_json, lambda: system.settings | {"monitor": system.monitor.to_dict()})
    note(f"Wrote {output}. Try it with: hra support evaluate --system {output}")

"""`hra support`: decision support on a simulated process."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra
from hra.base import Ask, check_output
from tui.cli.commands import Group
from tui.cli.experiments import Presenting
from tui.cli.options import Json, NetworkName, Seed, read_model, unused
from tui.cli.output import note, progress, say, show

commands = Group("support", "Judge decision support on a simulated process.")

Diagram = Annotated[
    Path | None,
    Argument(
        metavar="[MODEL]",
        help="A study or a file with an edited diagram.",
        show_default="the system's own",
    ),
]
System = Annotated[
    Path | None, Option(help="From hra support train.", show_default="the built-in one")
]
Environment = Annotated[
    str | None,
    Option(
        metavar="MODULE:CLASS", help="Your own; its code is run.", show_default="the built-in plant"
    ),
]
Runs = Annotated[int, Option(help="Of each fault.")]
Fault = Annotated[str | None, Option(help="Which fault, or none.", show_default="one by the seed")]
Supported = Annotated[bool, Option("--support/--no-support", help="Whether advice is given.")]
Delay = Annotated[
    float | None, Option(help="The operators' median time to act.", show_default="90 s")
]
Scatter = Annotated[
    float | None, Option(help="Of a setting, as a share of its range.", show_default="0.06")
]
Workload = Annotated[float | None, Option(help="From 0 to 1.", show_default="0.5")]
Trust = Annotated[
    float | None, Option(help="The probability of taking advice.", show_default="0.7")
]


def _simulator(
    model: Path | None, network: str | None, system: Path | None, environment: str | None
) -> "hra.Simulator":
    from hra.support import load_environment

    diagram = None
    if model and hra.is_study(model):
        with hra.open_study(model) as study:
            name = study.experiments.diagram(network)
            diagram = study.networks.get(name) if name else None
        note(*[f"{model.name} has no support diagram, so the system's own is used."] * (not name))
    elif model:
        diagram = read_model(model, network)
    else:
        unused("without a study", network=network)
    return hra.Simulator(diagram, hra.read_support(system), load_environment(environment))


def _crew(*given: float | None) -> "hra.Crew":
    from hra.base import validated

    pairs = zip(hra.Crew.model_fields, given, strict=True)
    return validated(hra.Crew, {name: value for name, value in pairs if value is not None})


@commands.command(example="--record plant.hra")
def evaluate(
    model: Diagram = None,
    runs: Runs = 20,
    seed: Seed = 1,
    agent: Annotated[
        Literal["trained", "random"], Option(help="A random one tests the guard.")
    ] = "trained",
    network: NetworkName = None,
    system: System = None,
    environment: Environment = None,
    *,
    present: Presenting,
) -> None:
    """Measure detection, warning time and tracking error, on seeds that training never saw."""
    with progress("Simulating") as step:
        found = hra.evaluate_support(
            _simulator(model, network, system, environment), runs, seed, agent, step
        )
    present(found, "Decision support on simulated faults")


@commands.command(example="--delay 120 --table crews.csv")
def crews(
    model: Diagram = None,
    runs: Runs = 50,
    seed: Seed = 1,
    delay: Delay = None,
    scatter: Scatter = None,
    workload: Workload = None,
    trust: Trust = None,
    table: Annotated[
        Path | None, Ask("Table", "Write a row for each run: .csv or .xlsx.", output=True)
    ] = None,
    network: NetworkName = None,
    system: System = None,
    environment: Environment = None,
    *,
    present: Presenting,
) -> None:
    """Count the failures of simulated crews, with and without support."""
    from hra.tables import write_rows

    crew = _crew(delay, scatter, workload, trust)
    with progress("Simulating") as step:
        found = hra.simulate_crews(
            _simulator(model, network, system, environment), runs, seed, crew, step
        )
    present(found, "Simulated crews")
    note(*([f"Wrote {write_rows(table, 'Runs', found.header, found.rows)}."] if table else []))


@commands.command(example="--fault temperature-control -o run.csv")
def run(
    output: Annotated[Path, Option("--output", "-o", metavar="LOG.csv", help="The run's log.")],
    model: Diagram = None,
    fault: Fault = None,
    seed: Seed = 1,
    supported: Supported = True,
    delay: Delay = None,
    scatter: Scatter = None,
    workload: Workload = None,
    trust: Trust = None,
    network: NetworkName = None,
    system: System = None,
    environment: Environment = None,
    as_json: Json = False,
) -> None:
    """Let a simulated operator meet a fault, and log the run."""
    from hra.support import event_table, log_text
    from hra.tables import write_csv

    own, crew = (
        _simulator(model, network, system, environment),
        _crew(delay, scatter, workload, trust),
    )
    moments = own.simulate(fault or own.fault_for(seed), seed, supported, crew).moments
    write_csv(output, log_text(own.process, moments))
    show(
        [event_table(moments)],
        as_json,
        lambda: {"simulated": True, "failed": moments[-1].failed or None, "log": str(output)},
    )
    note(f"Wrote {output}.")


@commands.command(example="--replay run.csv")
def console(
    model: Diagram = None,
    fault: Fault = None,
    seed: Seed = 1,
    supported: Supported = True,
    replay: Annotated[Path | None, Option(metavar="LOG.csv", help="Watch a logged run.")] = None,
    network: NetworkName = None,
    system: System = None,
    environment: Environment = None,
) -> None:
    """Operate the simulated process yourself, or replay a run. The Evidence tab has it too."""
    from tui.cli.workbench import require_terminal
    from tui.guard import print_faults
    from tui.screens.console import Console, ConsoleApp

    if replay:
        unused("in a replay", fault=fault, no_support=not supported)
    own = _simulator(model, network, system, environment)
    source = (
        hra.read_log(replay, own.process)
        if replay
        else own.start(fault or own.fault_for(seed), seed, supported)
    )
    require_terminal()
    logged = ConsoleApp(Console(own.process, source, Path())).run()
    print_faults()
    if logged:
        say(f"The run is logged in {logged}.")


@commands.command(example="-o system.json")
def train(
    output: Annotated[Path, Option("--output", "-o", metavar="SYSTEM.json")],
    steps: Annotated[int, Option(help="Of each agent.")] = 20_000,
    runs: Annotated[int, Option(help="Of each fault, for the diagram.")] = 1500,
    crews: Annotated[int, Option(help="For the HMM.")] = 300,
    seed: Seed = 1,
    environment: Environment = None,
    diagram: Annotated[
        Path | None, Ask("Diagram", "Also write its diagram, to edit or import.", output=True)
    ] = None,
    as_json: Json = False,
) -> None:
    """Train the diagram, the HMM and an agent for each fault. It takes some minutes."""
    from hra.evidence import card_blocks
    from hra.support import load_environment

    for path in filter(None, (output, diagram)):
        if not path.parent.is_dir() or hra.is_study(path):
            raise hra.HraError(f"{path} cannot be written. Choose another place.")
        check_output(path)
    with progress("Training", logged=True) as step:
        system = hra.train_support(load_environment(environment), steps, runs, crews, seed, step)
    system.write(output)
    if diagram:
        hra.write_network(hra.Network(system.diagram), diagram)
    show(
        card_blocks(system.monitor),
        as_json,
        lambda: system.settings | {"monitor": system.monitor.to_dict()},
    )
    note(f"Wrote {output}. Try it with: hra support evaluate --system {output}")

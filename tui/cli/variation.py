"""Commands that ask how far a result moves."""

from typing import Annotated

from typer import Option

from tui.cli.asking import Asking
from tui.cli.commands import Command, command
from tui.cli.options import Seed, Smoothing, Target, Top

Vary = Annotated[
    list[str] | None,
    Option(
        metavar="INPUT[=LOW:HIGH]",
        help="As sa.best=0.001:0.05; a name alone is halved and doubled. See hra inputs.",
    ),
]


@command(example="model.xdsl --target sa@9=lost")
def sensitivity(
    ask: Asking,
    target: Target = None,
    intervene: Annotated[
        bool, Option("--intervene", help="Force each node, and do not observe it.")
    ] = False,
    top: Top = 15,
) -> None:
    """How far the target moves with each node and each table entry."""
    ask.show(ask.answer("sensitivity", target=target, intervene=intervene), top=top)


@command(example="plant.hra --target sa@9=lost")
def inputs(ask: Asking, target: Target = None, top: Top = 20) -> None:
    """How far the target moves with each comparison, weight, R, anchor and prior."""
    ask.show(ask.answer("inputs", target=target), top=top)


@command(example="plant.hra --target sa@9=lost")
def improve(
    ask: Asking,
    target: Target = None,
    factor: Annotated[
        list[str] | None, Option(metavar="NODE", help="Only this factor. Repeatable.")
    ] = None,
    top: Top = 15,
) -> None:
    """What to fix first: the factors, by the failure probability that they remove."""
    ask.show(ask.answer("improve", target=target, nodes=factor or None), top=top)


@command(example="plant.hra --target sa@9=lost --vary sa.best=0.01:0.05")
def sweep(
    ask: Asking,
    vary: Vary = None,
    target: Target = None,
    points: Annotated[int, Option(help="How many values in a range.")] = 11,
    mode: Smoothing = "smooth",
) -> None:
    """The target as one input, or two, run through a range, or the values A:B:C."""
    from hra.analyses import read_vary

    ask.show(
        ask.answer("sweep", target=target, vary=read_vary(vary or ()), points=points, mode=mode)
    )


@command(example="plant.hra --target sa@9=lost --samples 5000")
def uncertainty(
    ask: Asking,
    target: Target = None,
    samples: Annotated[int | None, Option(help="How many draws.", show_default="2000")] = None,
    seed: Seed = 1,
    mode: Smoothing = "smooth",
) -> None:
    """The target's mean and percentiles over time, as the uncertain inputs vary."""
    ask.show(ask.answer("uncertainty", target=target, samples=samples, seed=seed, mode=mode))


def _add_global(method: str, summary: str, usual: str) -> Command:
    def ask_globally(
        ask: Asking,
        target: Target = None,
        vary: Vary = None,
        samples: Annotated[int | None, Option(help=usual)] = None,
        seed: Seed = 1,
        mode: Smoothing = "smooth",
        top: Top = 15,
    ) -> None:
        from hra.analyses import read_vary

        ranges = read_vary(vary or ()) or None
        found = ask.answer(
            method, target=target, vary=ranges, samples=samples, seed=seed, mode=mode
        )
        ask.show(found, top=top)

    help_ = f"{summary}\n\nIt varies the uncertain inputs, or else those given with --vary."
    return Command(method, ask_globally, help_, "plant.hra --target sa@9=lost")


sobol = _add_global(
    "sobol",
    "The share of the target's variance that each input causes.",
    "A power of 2; 1024 by default.",
)
morris = _add_global(
    "morris", "A quick screening of which inputs matter.", "How many trajectories; 50 by default."
)


@command(
    without=("findings", "evidence_file", "forced", "case"),
    example='plant.hra --target sa@9=lost -s base: -s "untrained: training=poor"',
)
def scenarios(
    ask: Asking,
    target: Target = None,
    scenario: Annotated[
        list[str] | None,
        Option(
            "--scenario",
            "-s",
            help='As "tired: stress@0=poor; training=poor". Repeatable.',
            show_default="the saved cases",
        ),
    ] = None,
    mode: Smoothing = "smooth",
) -> None:
    """Compare named sets of evidence side by side."""
    from hra.analyses import read_scenarios

    named = read_scenarios(ask.asked.names(ask.slices), scenario or ()) or None
    ask.show(ask.answer("scenarios", target=target, scenarios=named, mode=mode))

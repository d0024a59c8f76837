"""One analysis as data, so that a command, a screen, a study and a plan all ask in the same way."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol, Self

from pydantic import BeforeValidator, model_validator

from hra.analyses.variation.methods import USUAL_POINTS, USUAL_SAMPLES
from hra.base.records import Record
from hra.model.findings import Evidence
from hra.model.query import Assumption
from hra.model.spec import Names, Number, Value
from hra.network.network import Network
from networks.engine.execute import Progress
from networks.query import Mode

if TYPE_CHECKING:
    from hra.analyses.variation.experiment import Experiment

Kind = Literal[
    "infer", "diagnose", "sensitivity", "inputs", "improve", "sweep", "uncertainty", "sobol",
    "morris", "scenarios", "joint", "explain", "decide", "information",
]  # fmt: skip

_EXPERIMENTS = ("sweep", "uncertainty", "sobol", "morris")
_GLOBAL = ("target", "vary", "samples", "seed", "mode")
# Each kind's title, and its settings beside the evidence, the slices and the policy.
KINDS: dict[Kind, tuple[str, tuple[str, ...]]] = {
    "infer": ("Beliefs", ("nodes", "mode")),
    "diagnose": ("Diagnosis", ()),
    "sensitivity": ("Sensitivity to nodes and table entries", ("target", "intervene")),
    "inputs": ("Sensitivity to the judgments", ("target",)),
    "improve": ("Ranking of what to fix first", ("target", "nodes")),
    "sweep": ("Sweep", ("target", "vary", "points", "mode")),
    "uncertainty": ("Uncertainty", ("target", "samples", "seed", "mode")),
    "sobol": ("Sobol indices", _GLOBAL),
    "morris": ("Morris screening", _GLOBAL),
    "scenarios": ("Comparison of scenarios", ("target", "scenarios", "mode")),
    "joint": ("Joint posterior", ("nodes",)),
    "explain": ("Most probable explanation", ()),
    "decide": ("Best policy", ()),
    "information": ("Value of information", ("nodes", "before")),
}

# In YAML an empty value is empty text.
Stated = Annotated[dict[str, Value], BeforeValidator(lambda value: value or {})]
Span = Annotated[tuple[Number, ...] | None, BeforeValidator(lambda value: value or None)]


class Answer(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


class Request(Record):
    """`kind` names the command. A setting that is None is left to the study, the plan or the
    default. For `decide` and `information`, the policy `limited` means limited memory."""

    kind: Kind
    target: str | None = None
    evidence: Stated | None = None
    nodes: Names | None = None
    vary: dict[str, Span] | None = None
    scenarios: dict[str, Stated] | None = None
    intervene: bool | None = None
    before: str | None = None
    points: int | None = None
    samples: int | None = None
    seed: int | None = None
    slices: int | None = None
    mode: Mode | None = None
    policy: Assumption | None = None

    @model_validator(mode="after")
    def _only_its_own(self) -> Self:
        if strays := [key for key in self.settings if key not in self.takes]:
            raise ValueError(f"{self.kind} has no {strays[0]}. It takes: {', '.join(self.takes)}")
        return self

    @property
    def title(self) -> str:
        return KINDS[self.kind][0]

    @property
    def takes(self) -> tuple[str, ...]:
        evidence = () if self.kind == "scenarios" else ("evidence",)
        return (*KINDS[self.kind][1], *evidence, "slices", "policy")

    @property
    def settings(self) -> dict[str, Any]:
        """Those that are set."""
        return {key: v for key, v in vars(self).items() if v is not None and key != "kind"}

    def with_defaults(self, **defaults: Any) -> Self:
        fitting = {key: value for key, value in defaults.items() if key in self.takes}
        return self.model_copy(update=fitting | self.settings)

    def completed(self, network: Network) -> Self:
        """With every default spelt out, as a record needs them."""
        return self.with_defaults(
            target=default_target(network, self.slices),
            points=USUAL_POINTS,
            samples=USUAL_SAMPLES.get(self.kind),
            seed=1,
            mode="smooth",
            policy="saved",
            intervene=False,
        )

    def check(self, network: Network) -> None:
        """Refuses an unknown node or state before any work is done."""
        names = network.names(self.slices)
        names.findings(self.evidence)
        names.targets(self.nodes or ())
        takes_utility = self.kind in _EXPERIMENTS and self.target == "utility"
        if self.target and not takes_utility:
            names.target(self.target)


def default_target(network: Network, slices: int | None = None) -> str:
    nodes = network.model.nodes
    parents = {parent for node in nodes.values() for parent in node.parents}
    name = max(reversed(nodes), key=lambda n: (nodes[n].kind == "chance", n not in parents))
    at = f"@{(slices or network.slices) - 1}" if nodes[name].timing == "dynamic" else ""
    return f"{name}{at}={nodes[name].states[0]}"


def experiment(
    network: Network, request: Request, findings: Evidence | None = None
) -> "Experiment[Any] | None":
    """For the kinds whose work can be shared out in blocks."""
    if request.kind not in _EXPERIMENTS:
        return None
    from hra.analyses.variation.global_sensitivity import GlobalAnalysis
    from hra.analyses.variation.sweeps import Sweeping
    from hra.analyses.variation.uncertainty import MonteCarlo

    network, r = _asked(network, request, findings)
    over_time = request.kind == "uncertainty"
    measure = network.measure(r["target"], r["evidence"], r["slices"], r["mode"], over_time)
    if request.kind == "sweep":
        return Sweeping(network.inputs, measure, r["vary"] or {}, r["points"])
    if over_time:
        return MonteCarlo(network.inputs, measure, r["samples"], r["seed"])
    return GlobalAnalysis(
        network.inputs, measure, request.kind, r["vary"] or {}, r["samples"], r["seed"]
    )


def _asked(
    network: Network, request: Request, findings: Evidence | None
) -> tuple[Network, dict[str, Any]]:
    settings: dict[str, Any] = vars(request.completed(network)) | (
        {"evidence": findings} if findings else {}
    )
    return network.assuming(settings["policy"]), settings


def answer(
    network: Network,
    request: Request,
    progress: Progress | None = None,
    findings: Evidence | None = None,
) -> Answer:
    """`findings` stand in for the request's own evidence."""
    if found := experiment(network, request, findings):
        outcome: Answer = found.run(progress)
        return outcome
    network, r = _asked(network, request, findings)
    target, evidence, slices, nodes = r["target"], r["evidence"], r["slices"], r["nodes"] or None
    limited = request.policy == "limited"
    match request.kind:
        case "infer":
            return network.infer(evidence, nodes, slices, r["mode"], progress)
        case "diagnose":
            return network.diagnose(evidence or {}, slices, progress)
        case "sensitivity":
            return network.sensitivity(target, evidence, r["intervene"], slices, progress)
        case "inputs":
            return network.input_sensitivity(target, evidence, slices, progress)
        case "improve":
            return network.improvements(target, evidence, nodes, slices, progress)
        case "scenarios":
            return network.compare(target, r["scenarios"], slices, r["mode"])
        case "joint":
            return network.joint(nodes or (), evidence, slices, progress)
        case "explain":
            return network.explain(evidence, slices, progress)
        case "decide":
            return network.decide(evidence, slices, limited, progress)
        case _:
            return network.value_of_information(
                nodes, evidence, r["before"], slices, limited, progress
            )

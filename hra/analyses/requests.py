"""One analysis as data, so that a command, a screen, a study and a plan all ask in the same way."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ModelWrapValidatorHandler,
    ValidationInfo,
    model_validator,
)
from pydantic_core import to_jsonable_python

from hra.analyses.protocol import (
    ANALYSES,
    Analysis,
    AnalysisParameters,
    Answer,
    NetworkParameters,
    Span,
    names_nodes,
)
from hra.analyses.signed import is_signed
from hra.base.command_lines import command_line
from hra.base.errors import HraError, naming
from hra.base.parameters import Parameters
from hra.base.public import public
from hra.base.records import Record, optional
from hra.base.validation import validated, validated_parameters
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from hra.model.query import Assumption
from hra.model.scenarios import Scenario
from hra.model.spec import Names, Value
from networks.engine.execute import Progress
from networks.query import Mode

# In YAML an empty value is empty text.
Stated = Annotated[dict[str, Value], BeforeValidator(lambda value: value or {})]
StatedOrSaved = Annotated[Stated | str, Field(union_mode="left_to_right")]

_AS_STORED = "as stored"
_EMPTY: tuple[object, ...] = (None, "", (), [], {})


@public
class Request(Record):
    """`kind` names the analysis, and the other keywords are its parameters.

    One that is None is left to the study, the plan or the default. For `decide` and
    `information`, the policy `limited` means limited memory. It is under the saved `scenario`, as
    that stands when it is answered, with its `evidence` added.

    >>> request = hra.Request(kind="sweep", target="sa@9=lost", vary={"sa.best": (0.001, 0.05)})
    >>> request.analysis.name
    'sweep'
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[JsonValue, BeforeValidator(to_jsonable_python)]] = (
        Field(init=False)
    )

    kind: str
    target: str | None = None
    evidence: Stated | None = None
    nodes: Names | None = None
    vary: dict[str, Span] | None = None
    scenarios: dict[str, StatedOrSaved] | None = None
    intervene: bool | None = None
    before: str | None = None
    points: int | None = None
    samples: int | None = None
    seed: int | None = None
    slices: int | None = None
    mode: Mode | None = None
    policy: Assumption | None = None
    scenario: str | None = optional()
    crew: str | None = optional()
    # Which of a plug-in's further parameters name nodes, so that they follow even in its absence.
    node_parameters: tuple[str, ...] = optional(())

    @model_validator(mode="wrap")
    @classmethod
    def _fits_its_analysis(
        cls, data: Any, handler: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        if not isinstance(data, Mapping) or info.context == _AS_STORED:
            return handler(data)
        if isinstance(kind := data.get("kind"), str):
            fields = ANALYSES.load(kind).Parameters.model_fields
            further = (name for name in fields if name not in cls.model_fields)
            naming_nodes = [n for n in further if names_nodes(fields[n].rebuild_annotation())]
            data = {**data, "node_parameters": naming_nodes}
        request = handler(data)
        if strays := [name for name in request.settings if name not in request.takes]:
            raise ValueError(f"{kind} has no {strays[0]}. It takes: {', '.join(request.takes)}")
        return request

    @classmethod
    def of(cls, kind: str, settings: Mapping[str, Any], network: StatedNetwork) -> Self:
        """From parameters whose evidence may be in any form."""
        names, stated = network.names(settings.get("slices")), dict(settings)
        if "evidence" in settings:
            stated["evidence"] = names.stated(names.findings(settings["evidence"]))
        if "scenarios" in settings:
            stated["scenarios"] = {}
            for scenario, evidence in settings["scenarios"].items():
                with naming(f"Scenario {scenario}"):
                    is_saved = isinstance(evidence, str) and "=" not in evidence
                    stated["scenarios"][scenario] = (
                        evidence if is_saved else names.stated(names.findings(evidence))
                    )
        return validated(cls, {"kind": kind, **stated})

    @property
    def analysis(self) -> Analysis:
        return ANALYSES.require(self.kind, "A recorded analysis")

    @property
    def plugin_problem(self) -> str | None:
        """Why its analysis cannot be loaded."""
        try:
            self.analysis  # noqa: B018
        except HraError as error:
            return str(error)
        return None

    @property
    def title(self) -> str:
        return f"Analysis {self.kind}" if self.plugin_problem else self.analysis.title

    @property
    def is_signed(self) -> bool:
        """Whether its target is an HEP or the PSA's total, which only a study can answer."""
        return is_signed(self.target)

    @property
    def takes(self) -> tuple[str, ...]:
        """Its own parameters first, and then those of every analysis."""
        names = self.analysis.Parameters.model_fields
        return tuple(sorted(names, key=AnalysisParameters.model_fields.__contains__))

    @property
    def settings(self) -> dict[str, Any]:
        """The parameters that are set."""
        others = ("kind", "node_parameters", "scenario", "crew")
        return {name: value for name, value in self if value is not None and name not in others}

    def entry(self) -> dict[str, Any]:
        """As a plan states it."""
        return self.model_dump(mode="json", exclude_none=True, exclude={"node_parameters"})

    def with_defaults(self, **defaults: Any) -> Self:
        fitting = {name: value for name, value in defaults.items() if name in self.takes}
        if self.analysis.target_is_event:
            fitting.pop("target", None)
        return self.model_copy(update=fitting | self.settings)

    def parameters(self) -> NetworkParameters:
        return validated_parameters(self.analysis.Parameters, self.settings)

    def under(self, network: StatedNetwork, findings: Evidence | None = None) -> Scenario:
        """`findings` stand in for its own evidence."""
        evidence = findings or self.evidence
        return network.scenario(self.scenario, evidence, slices=self.slices).of_crew(self.crew)

    def parameters_on(
        self, network: StatedNetwork, findings: Evidence | None = None
    ) -> NetworkParameters:
        """With the findings of its scenario. In a comparison, each stated scenario adds to that."""
        parameters = self.parameters()
        if "evidence" in self.takes and (findings or self.scenario or self.crew):
            return parameters.model_copy(
                update={"evidence": self.under(network, findings).findings}
            )
        if self.scenarios and self.scenario:
            whole = {
                name: stated if isinstance(stated, str) else self.under(network, stated)
                for name, stated in self.scenarios.items()
            }
            return parameters.model_copy(update={"scenarios": whole})
        return parameters

    def completed(self, network: StatedNetwork) -> Self:
        """With every default spelt out, as a record needs them."""
        return self.with_defaults(target=default_target(network, self.slices)).spelt_out()

    def spelt_out(self) -> Self:
        every = self.parameters().model_dump(mode="json", exclude={"evidence", "scenarios"})
        filled = {name: value for name, value in every.items() if value not in _EMPTY}
        return validated(type(self), self.entry() | filled)

    def check(self, network: StatedNetwork) -> None:
        """Refuses an unknown node or state before any work is done."""
        names = network.names(self.slices)
        self.parameters_on(network)
        names.findings(self.evidence)
        for saved in (self.scenarios or {}).values():
            if isinstance(saved, str):
                network.scenario(saved)
        names.targets(self.nodes or ())
        if self.target:
            names.target(self.target)


# It is kept whole even if its plug-in is absent, or takes other parameters by now.
StoredRequest = Annotated[
    Request, BeforeValidator(lambda data: Request.model_validate(data, context=_AS_STORED))
]


def default_target(network: StatedNetwork, slices: int | None = None) -> str:
    """The first state of the last chance node without children, at the last slice."""
    nodes = network.model.nodes
    parents = {parent for node in nodes.values() for parent in node.parents}
    name = max(reversed(nodes), key=lambda n: (nodes[n].kind == "chance", n not in parents))
    at = f"@{(slices or network.slices) - 1}" if nodes[name].timing == "dynamic" else ""
    return f"{name}{at}={nodes[name].states[0]}"


def answer(
    network: StatedNetwork,
    request: Request,
    progress: Progress | None = None,
    findings: Evidence | None = None,
) -> Answer:
    """`findings` stand in for the request's own evidence."""
    parameters = request.completed(network).parameters_on(network, findings)
    return request.analysis.run(network.assuming(parameters.policy), parameters, progress)


def command_for(request: Request, study: str, network: str = "") -> str:
    """The command that repeats it. Numbers such as the seed are spelt out, even the default."""
    parameters = Parameters(request.analysis.Parameters)
    values, arguments, options = parameters.values(request.settings), list[str](), list[str]()
    for parameter in parameters:
        texts = parameter.texts(values.get(parameter.name))
        if texts and not (parameter.choices and texts == parameter.texts(parameter.default)):
            words = options if parameter.flags else arguments
            words += parameter.words(values[parameter.name])
    for flag, name in (("--scenario", request.scenario), ("--crew", request.crew)):
        if name and "evidence" in request.takes:
            options += [flag, name]
    start = [request.kind, study, *([] if request.is_signed else ["--network", network])]
    if any(word.startswith("-") for word in arguments):
        return command_line([*start, *options, "--", *arguments])
    return command_line([*start, *arguments, *options])


def plan_for(requests: Sequence[Request], study: str, network: str = "") -> str:
    from hra.base.yaml_text import dump_yaml, inline

    analyses: dict[str, Any] = {}
    for number, request in enumerate(requests, 1):
        name = f"{request.kind}-{number}" if request.kind in analyses else request.kind
        entry = request.entry()
        if request.vary:
            entry["vary"] = {input_: list(span or ()) for input_, span in request.vary.items()}
        analyses[name] = {key: inline(value) for key, value in entry.items()}
    # Each request states all its evidence.
    of_network = {"network": network, "recordings": False} if network else {}
    return dump_yaml({"model": study, **of_network, "analyses": analyses})

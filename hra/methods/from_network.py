"""An HEP from a network: the states of a node when the action is due, and P(fail) in each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import probability, scientific
from hra.methods.derivation import Basis, Derivation
from hra.methods.inference import CrewFigure, NetworkResult, ScenarioFigure
from hra.methods.network_use import NetworkUse
from hra.methods.protocol import Context, Method, Unused
from hra.methods.spelling import Spelling

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# More nodes than this without a finding share one row.
_MOST_LEFT_APART = 20


def nodes_named_for_time(answer: NetworkResult) -> list[str]:
    """Of those above the event. A name only prompts a question, and never moves a figure."""
    return sorted(node for node in answer.above if "time" in map(str.lower, _WORDS.findall(node)))


class NetworkMethod(Method[NetworkUse]):
    name = "network"
    title = "network"
    reference = "A Bayesian network of the study."
    Worksheet = NetworkUse
    spelling = Spelling(NetworkUse, title, first=("network", "scenario", "evidence"))

    def quantify(self, sheet: NetworkUse, context: Context) -> Derivation:
        answer = context.study.answer(sheet, None)
        trees = [_tree(answer, figure) for figure in answer.figures]
        if len(trees) == 1:
            return replace(trees[0], parts=[*trees[0].parts, *recording_choices(sheet)])
        names = listing(recording.name for recording in answer.undecided)
        labelled = [
            replace(tree, label=tree.label.replace("By the network", f"{word} {names}", 1))
            for word, tree in zip(("With", "Without"), trees, strict=True)
        ]
        label = "By the network: the higher, until it is said which recordings are used"
        return Derivation(label, rule="greatest", parts=[*labelled, *recording_choices(sheet)])

    def blocks(self, id_: str, sheet: NetworkUse, derivation: Derivation) -> Iterator[Block]:
        (answer,) = filter(None, (node.basis.inference for _, node in derivation.walk()))
        yield Paragraph(" ".join(_sentences(sheet, answer)))
        yield _by_state(f"{id_}: by the state of {sheet.instance}", answer)
        unset = "left at its prior"
        if any(answer.factors.values()):
            unset += ", which the findings update"
        factors = [(node, text or unset) for node, text in answer.factors.items()]
        if len(left := [node for node, text in factors if text == unset]) > _MOST_LEFT_APART:
            factors = [(node, text) for node, text in factors if text != unset]
            factors.append((", ".join(left), f"each {unset}"))
        yield Table(f"{id_}: the factors", ("Node", "In this scenario"), factors, labels=2)
        if band := answer.band:
            spread = (
                f"the 5th to 95th percentile is {scientific(band.p05)} to {scientific(band.p95)}"
            )
            yield Paragraph(
                f"The method's figure, {scientific(derivation.value)}, is {band.how}. "
                f"Over {band.samples:,} draws (seed {band.seed}) {spread}. "
                f"Varied: {', '.join(band.varied)}. Held fixed: {', '.join(band.fixed)}. "
                "That band holds the network's inputs alone, "
                "and so is not the HEP's distribution of record."
            )


def _by_state(caption: str, answer: NetworkResult) -> Table:
    figure, use, (states,) = answer.of_record, answer.use, answer.nodes.values()
    first, *others = figure.crews.values()
    total = "at the stated inputs"
    if others:
        header = [f"{state}, P(fail) {probability(use.fails[state])}" for state in states]
        rows = [
            (name, *map(probability, crew.joint), scientific(crew.point))
            for name, crew in figure.crews.items()
        ]
        mean = (f"Mean, {total}", *("" for _ in header), scientific(figure.point))
        return Table(caption, ("Crew", *header, "Sum of products"), [*rows, mean])
    rows = [
        (state, probability(p), probability(use.fails[state]), scientific(p * use.fails[state]))
        for state, p in zip(states, first.joint, strict=True)
    ]
    header = ["State", "Probability", "P(fail)", "Product"]
    return Table(caption, header, [*rows, (f"Sum, {total}", "", "", scientific(first.point))])


def _tree(answer: NetworkResult, figure: ScenarioFigure) -> Derivation:
    use = answer.use
    sums = {name: _summed(answer, crew) for name, crew in figure.crews.items()}
    point, *others = sums.values()
    if others:
        crews = [replace(tree, label=f"{name}: {tree.label}") for name, tree in sums.items()]
        parts = [
            Derivation("The sum over the crews", rule="sum", parts=crews),
            Derivation("Crews", len(crews)),
        ]
        point = Derivation(f"The mean of {len(crews)} crews", rule="quotient", parts=parts)
    inference = answer if figure is answer.of_record else None
    point = replace(
        point, basis=Basis(source=use.source, field="fails_source", inference=inference)
    )
    return over_inputs("By the network", point, figure)


def over_inputs(label: str, point: Derivation, figure: ScenarioFigure | None) -> Derivation:
    """The mean over the network's uncertain inputs, if it has any."""
    if figure is None or (band := figure.band) is None:
        return Derivation(label, rule="sum", parts=[point])
    how = f"It is {band.how}; at the stated inputs {probability(figure.point)}"
    varied = Derivation(how, parts=[Derivation(f"{name} varies") for name in band.varied])
    return Derivation(f"{label}: {band.how}", band.mean, parts=[varied, point])


def _summed(answer: NetworkResult, crew: CrewFigure) -> Derivation:
    use, (states,), terms = answer.use, answer.nodes.values(), []
    for state, belief in zip(states, crew.joint, strict=True):
        fails = use.fails[state]
        parts = Derivation("Probability", belief), Derivation("P(fail)", fails)
        shown = f"{probability(belief)} × P(fail) {fails:g}"
        terms.append(Derivation(state, rule="product", parts=parts, shown=shown))
    return Derivation(f"Summed over the states of {use.instance}", rule="sum", parts=terms)


def recording_choices(use: NetworkUse) -> Iterator[Derivation]:
    for name, choice in use.recordings.items():
        basis = Basis(reason=choice.reason, field=f"the reason for the recording {name}")
        yield Derivation(
            f"The recording {name}", basis=basis, choice="used" if choice.use else "left out"
        )


def _sentences(use: NetworkUse, answer: NetworkResult) -> Iterator[str]:
    yield f"From the network {use.network}, under {answer.scenario}."
    if answer.due:
        start, end = answer.due
        yield f"The action is due at slice {use.slice}, from minute {start:g} to {end:g}."
    if answer.policy:
        yield f"It assumes {answer.policy}."
    yield f"Source of P(fail): {use.source.rstrip('.')}."


def remark_on(answers: Sequence[NetworkResult], context: Context) -> None:
    """Of the answers that one figure rests on. They share a network and a scenario."""
    answer, timeline = answers[0], context.timeline
    if timeline and any(a.due and a.due[0] > timeline.window.minutes for a in answers):
        context.departures.append("Its slice begins after its system window has closed.")
    if not context.is_of_record:
        return
    cautions = dict.fromkeys(caution for each in answers for caution in each.cautions)
    context.notes.extend(f"In its network: {caution}" for caution in cautions)
    for name, cause in answer.unused.items():
        if all(name in each.unused for each in answers):
            context.notes.append(f"The recording {name} is not in this HEP: {cause.rstrip('.')}.")
    if unknown := listing(answer.unknown):
        context.unused.append(
            Unused(f"Leaving out {unknown}", ("recordings",), "it is not attached")
        )
    due = max((each.slice for each in answers if each.slice is not None), default=None)
    for recording in answer.scenario.counted:
        if due is not None and recording.covers is not None and recording.covers <= due:
            context.departures.append(
                f"The recording {recording.name} ends with slice {recording.covers - 1}, "
                f"before the action is due at slice {due}."
            )
    is_open = timeline and timeline.counts is None and timeline.running_out
    nodes = sorted({node for each in answers for node in nodes_named_for_time(each)})
    if is_open and nodes and not context.time_is_factor:
        context.notes.append(
            "The chance of running out of time is added. "
            f"If {listing(nodes)} holds it already, set time_counts to factor."
        )
    for key in answer.idle:
        if all(key in each.idle for each in answers):
            reason = "the network gives the same without it"
            context.unused.append(Unused(f"The {key}", (key,), reason))

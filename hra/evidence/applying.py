"""Applying a generator: one finding for each slice, from the cases that end in it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.public import public
from hra.base.records import Source
from hra.evidence.adverse import is_named_adverse
from hra.evidence.arguments import DataPath, GivenSettings, NamedMaker
from hra.evidence.calibration import Spread, read_cuts
from hra.evidence.cases import RunCases, cases_of
from hra.evidence.data import Data, Indices, Mask, Texts
from hra.evidence.exhibits import Exhibit
from hra.evidence.fitted import Fitted
from hra.evidence.generated import EDITION, Generated, Slice
from hra.evidence.groups import Runs, drawn_from, group_exhibits, runs_in
from hra.evidence.inputs import Input, encode
from hra.evidence.linear import LINEAR_WINNER
from hra.evidence.memory import FORGOTTEN
from hra.evidence.persistence import ASSUMED, least_weights
from hra.evidence.protocol import Cases, Regressor, Rule
from hra.evidence.reading import Reading, read_data
from hra.evidence.readings import readings_of
from hra.evidence.registry import Maker, resolved, shipped_with
from hra.evidence.settings import settled
from hra.evidence.slicing import Sliced, Slicing, slice_cases
from hra.evidence.validation import predicted
from networks.model import Array

MISSING, FAULTY = "values are missing", "an impossible reading"


@public
def generate(
    maker: NamedMaker,
    data: DataPath,
    slicing: Slicing | None = None,
    settings: GivenSettings = None,
    reading: Reading | None = None,
    synthetic: bool = False,
) -> Generated:
    """Likelihoods from a file. Only slices of equal parts depend on what comes after them.

    >>> log = pd.DataFrame({"time": range(0, 240, 30), "alarms": [0, 1, 2, 1, 7, 9, 8, 9]})
    >>> settings = {"cuts": "5", "classes": "good,poor"}
    >>> generated = hra.generate("logged-value", log, hra.Slicing(seconds=120), settings)
    >>> [slice_.verdict for slice_ in generated.slices]
    ['good', 'poor']
    """
    applier, reading = Applier(maker, settings or {}), reading or Reading()
    own = applier.fitted if applier.fitted and not applier.is_shipped else None
    wanted = [input_.column for input_ in own.inputs[-1:]] if own else []
    generated = applier.apply(read_data(data, reading, wanted), slicing or Slicing())
    stated = {"where": dict(reading.where), "synthetic": synthetic or generated.synthetic}
    return generated.model_copy(update=stated)


class Applier:
    def __init__(
        self, maker: Maker, settings: Mapping[str, object], is_watching: bool = False
    ) -> None:
        self.generator, self.fitted = resolved(maker)
        # A watch must not stop to ask about 99 alarms. The training range judges such a reading.
        self._refuses_codes = not (is_watching and self.fitted)
        self.settings = settled(self.generator, settings, self.fitted)
        self.is_shipped = bool(
            self.generator.shipped and not self.fitted and self.settings.get("untrained") != "yes"
        )
        if self.is_shipped:
            self.fitted = shipped_with(self.generator)
        # A plug-in may declare its bound without limits.
        if self.settings.get("bound", 1) < 1:
            raise HraError("The bound is the largest likelihood ratio, and so 1 or more.")

    def apply(self, parts: Sequence[Data], slicing: Slicing, growing: bool = False) -> Generated:
        fitted = self.fitted
        rule, shares = self._rule(parts[0])
        group = runs_in(parts, fitted, slicing.is_set)
        runs = group.runs
        if len(runs) > 1 and self.generator.accumulates:
            problem = f"{self.generator.name} follows one run, and here are {len(runs)}."
            raise HraError(f"{problem} {group.remedy}")
        run_cases = cases_of(self.generator, runs, self.settings, parts[0].origin)
        cases, columns = self._inputs(run_cases, rule)
        sliced = slice_cases(cases, runs, slicing, growing)
        if len(runs) > 1 and not sliced.is_static:
            raise HraError(
                f"{parts[0].origin} holds {len(runs):,} runs or people, "
                f"and slices follow one. {group.remedy}"
            )
        inside = (sliced.numbers >= 0) & (sliced.numbers < sliced.count)
        faults = self._faults(cases, run_cases.is_windowed)
        in_slices = _grouped(sliced.numbers, sliced.count)
        readings = (
            () if run_cases.is_windowed else tuple(readings_of(cases, in_slices, rule, fitted))
        )
        is_far = is_beyond = np.zeros(len(cases), bool)
        notes = []
        if fitted:
            low, high = np.array([(i.low, i.high) for i in fitted.inputs]).T
            is_beyond = ((cases.values < low) | (cases.values > high)).any(1)
            cases, far, looks_faulty = self._held_in_range(cases, fitted.inputs)
            looks_faulty &= faults == ""
            if looks_faulty.any() and not run_cases.is_windowed:
                faults[looks_faulty] = self._unless_alarming(rule, cases.take(looks_faulty))
            is_far = far.any(1) & (faults == "")
            if len(far := far[is_far & inside]):
                names = dict.fromkeys(i.column for i in compress(fitted.inputs, far.any(0)))
                notes.append(
                    f"{len(far):,} of {inside.sum():,} cases lie far outside the training range, "
                    f"in {listing(names, 5)}. "
                    "Each counts for at least as much as the range's edge. "
                    "Check the unit and the sensor."
                )
        notes += [
            f"{count:,} of {inside.sum():,} cases give no evidence: {fault}."
            for fault, count in Counter(faults[inside]).items()
            if fault
        ]
        usable = cases.take(faults == "")
        scores = rule.scores(usable) if len(usable) else np.empty((0, 1))
        sources = tuple(dict.fromkeys(source for part in parts for source in part.sources))
        is_simulated = any(part.is_simulated for part in parts)
        is_flat = fitted is not None and not fitted.card.beats_constant
        has_remarks = len(usable) and not is_flat and not growing
        exhibits = rule.remarks(usable) if has_remarks else []
        if len(runs) > 1:
            by_run = replace(sliced, numbers=np.where(inside, cases.runs, -1), count=len(runs))
            members = self._pooled(rule, scores, by_run, faults, is_far)
            slices = [drawn_from(members, shares)]
            if not is_flat:
                exhibits = list(group_exhibits(group, members, rule.classes, shares, exhibits))
        else:
            slices = self._pooled(rule, scores, sliced, faults, is_far)
        if is_flat:
            slices = [
                Slice(cases=slice_.cases, verdict="no better than a constant") for slice_ in slices
            ]
        elif not self.generator.accumulates:
            slices = self._weighed(slices, in_slices, is_beyond)
        return Generated(
            generator=self.generator.name,
            fitted=fitted.sha256 if fitted else None,
            settings=dict(self.settings),
            standing="flat" if is_flat else "calibrated" if fitted else "uncalibrated",
            sources=sources,
            where={},
            columns=columns,
            classes=rule.classes,
            shares=tuple(shares),
            slicing=sliced.how,
            slice_seconds=sliced.seconds,
            is_static=sliced.is_static,
            slices=tuple(slices),
            exhibits=tuple(exhibits),
            notes=(*cases.rows.notes, *notes, *self._cautions(sources, group)),
            synthetic=bool(fitted and fitted.synthetic) or is_simulated,
            simulated=is_simulated,
            accumulates=self.generator.accumulates,
            runs=len(runs),
            readings=readings,
            edition=EDITION,
        )

    def _weighed(
        self, slices: Sequence[Slice], rows: Sequence[Indices], is_beyond: Mask
    ) -> list[Slice]:
        errors = (self.fitted and self.fitted.card.autocorrelation) or ASSUMED
        # Of the first slice, so that later data cannot change it.
        cases = next((slice_.cases for slice_ in slices if slice_.likelihood), 1)
        weights = least_weights([slice_.likelihood for slice_ in slices], errors, cases)
        weighed = list(slices)
        for number, (slice_, weight) in enumerate(zip(slices, weights, strict=True)):
            if weight == 1:
                continue
            # No error in training was so large, so none is taken to explain it.
            if not (self._is_adverse(slice_.verdict) and is_beyond[rows[number]].all()):
                both = {"weight": max(weight, FORGOTTEN), "least_weight": weight}
                weighed[number] = slice_.model_copy(update=both)
        return weighed

    def _is_adverse(self, name: str) -> bool:
        stated = [self.settings.get(key) for key in ("failure", "fatigued")]
        return name in stated or is_named_adverse(name)

    def _cautions(self, sources: Sequence[Source], group: Runs) -> Iterator[str]:
        if not self.fitted:
            yield (
                "It is uncalibrated: no labelled data stands behind it, "
                f"so no likelihood ratio exceeds {self.settings['bound']:g} in a slice."
            )
        else:
            if self.is_shipped:
                yield f"This is the model that comes with hra. {self.fitted.card.notes[0]}"
            if not self.fitted.card.beats_constant:
                yield "It did not beat a constant on people held out, so its evidence is flat."
            if {s.sha256 for s in sources} & {s.sha256 for s in self.fitted.sources}:
                yield "It was trained on this file, and is surer of it than of new people."
        if len(group.runs) > 1:
            yield (
                f"The finding is for one of {len(group.runs):,} runs or people, drawn at random. "
                f"{group.remedy}"
            )

    def _rule(self, data: Data) -> tuple[Rule, Sequence[float]]:
        """With the share of each class."""
        generator, settings = self.generator, self.settings
        if self.fitted and self.is_shipped:
            return _in_grades(*self._fitted_rule(self.fitted))
        if self.fitted:
            return self._fitted_rule(self.fitted)
        if (rule := generator.rule(settings, data)) is None or "bound" not in settings:
            remedy = "Run hra evidence train, and apply the file that it writes."
            raise HraError(f"{generator.name} has to learn first. {remedy}")
        return rule, [1 / len(rule.classes)] * len(rule.classes)

    def _fitted_rule(self, fitted: Fitted) -> tuple[Rule, Sequence[float]]:
        """It judges by the model's outputs, as calibrated on the people held out."""
        generator, calibration, count = self.generator, fitted.calibration, len(fitted.classes)

        def outputs(cases: Cases) -> Array:
            with fitted.in_use():
                if witness := fitted.witness:
                    known = cases.as_one_run(witness.values)
                    if not witness.agrees(predicted(generator, fitted.parameters, known, count)):
                        raise ValueError("it does not give what it gave when it was trained")
                return predicted(generator, fitted.parameters, cases, count)

        def remarks(cases: Cases) -> list[Exhibit]:
            with fitted.in_use():
                return generator.remarks(fitted.parameters, cases, self.settings)

        if isinstance(calibration, Spread) and isinstance(generator, Regressor):
            text = self.settings.get("cuts") or repr(calibration.median)
            cuts, classes = read_cuts(text, self.settings.get("classes", ""))

            def scores(cases: Cases) -> Array:
                return generator.first_scale(fitted.classes, outputs(cases))[:, None]

            def judge(score: Array) -> tuple[int, Array]:
                verdict = int(np.searchsorted(cuts, score[0], "right"))
                return verdict, calibration.likelihoods(score[0], cuts)

            return Rule(classes, scores, judge, remarks=remarks), calibration.shares(cuts).tolist()
        if isinstance(calibration, Spread) or isinstance(generator, Regressor):
            raise HraError(f"This is no model of {generator.name}. Train it again.")

        def logs(cases: Cases) -> Array:
            calibrated = calibration.log_likelihoods(outputs(cases))
            return generator.guarded(fitted.parameters, cases, calibrated)

        return Rule(fitted.classes, logs, remarks=remarks), calibration.shares

    def _inputs(self, run_cases: RunCases, rule: Rule) -> tuple[Cases, tuple[str, ...]]:
        cases = run_cases.cases
        if run_cases.is_windowed and not self.fitted:
            return cases, run_cases.columns
        inputs = self.fitted.inputs if self.fitted else [Input(column=c) for c in rule.columns]
        names = tuple(input_.name for input_ in inputs)
        if run_cases.is_windowed:
            if lacking := [name for name in names if name not in cases.names]:
                problem = f"{self.generator.name} has no feature {lacking[0]}."
                raise HraError(f"{problem} Train it again.")
            values = cases.values[:, [cases.names.index(name) for name in names]]
        else:
            values = encode(cases.rows, inputs, self._refuses_codes)
        columns = run_cases.columns or tuple(dict.fromkeys(input_.column for input_ in inputs))
        return replace(cases, names=names, values=values), columns

    def _faults(self, cases: Cases, is_windowed: bool) -> Texts:
        """Why each case gives no evidence, if it gives none."""
        faults, missing = np.full(len(cases), "", dtype=object), np.isnan(cases.values)
        if self.fitted:
            is_category = [input_.category is not None for input_ in self.fitted.inputs]
            faults[np.isinf(cases.values[:, is_category]).any(1)] = "an unknown category"
        # A rule makes do with the features that a device gives.
        faults[missing.all(1) if is_windowed and not self.fitted else missing.any(1)] = MISSING
        return faults

    def _held_in_range(self, cases: Cases, inputs: Sequence[Input]) -> tuple[Cases, Mask, Mask]:
        """Also the readings that were far outside it, and the cases that look like a fault."""
        values, (low, high) = cases.values, np.array([(i.low, i.high) for i in inputs]).T
        width = high - low
        far = (values < low - width) | (values > high + width)
        # Below 0 where training never was, or a 0 far below all of it, as a dead sensor gives.
        looks_faulty = (low >= 0) & ((values < 0) | ((values == 0) & far))
        # A model that can turn back outside what it has seen gets the range's edge.
        is_linear = self.fitted is not None and LINEAR_WINNER in self.fitted.parameters
        reach = width if self.generator.is_monotone or is_linear else 0
        held = replace(cases, values=values.clip(low - reach, high + reach))
        return held, far, np.asarray(looks_faulty.any(1))

    def _unless_alarming(self, rule: Rule, cases: Cases) -> list[str]:
        """The faults of readings that look like a dead sensor's.

        No time left is a 0 too, so one that speaks for the bad class is believed.
        """
        verdicts = (rule.classes[rule.judge(score)[0]] for score in rule.scores(cases))
        return ["" if self._is_adverse(name) else FAULTY for name in verdicts]

    def _pooled(
        self, rule: Rule, scores: Array, sliced: Sliced, faults: Texts, is_far: Mask
    ) -> list[Slice]:
        usable = _grouped(sliced.numbers[faults == ""], sliced.count)
        every = _grouped(sliced.numbers, sliced.count)
        slices, before = [], np.zeros(len(rule.classes))
        for rows, all_rows in zip(usable, every, strict=True):
            if not len(rows):
                why = Counter(faults[all_rows]).most_common(1)
                slices.append(Slice(cases=0, verdict=why[0][0] if why else "no cases"))
                continue
            score = scores[rows[-1]] if self.generator.accumulates else rule.pool(scores[rows])
            verdict, likelihood = rule.judge(score)
            if rule.adds_up and len(rows) < len(all_rows) and verdict < len(rule.classes) - 1:
                slices.append(Slice(cases=0, verdict=MISSING))
                continue
            if self.generator.accumulates:
                # A slice keeps only what is new in it.
                likelihood, before = np.exp(score - before), score
            likelihood = likelihood / likelihood.max()
            if not self.fitted or self.is_shipped:
                likelihood = np.maximum(likelihood, 1 / self.settings["bound"])
            slices.append(
                Slice(
                    cases=len(rows),
                    verdict=rule.classes[verdict],
                    score=score[0] if len(score) == 1 else None,
                    likelihood=tuple(likelihood.tolist()),
                    is_doubtful=bool(2 * len(rows) < len(all_rows) or is_far[all_rows].any()),
                )
            )
        return slices


def _in_grades(rule: Rule, shares: Sequence[float]) -> tuple[Rule, Sequence[float]]:
    """The adverse one of two classes is poor. Nothing tells nominal from good."""
    adverse = list(map(is_named_adverse, rule.classes)).index(True)
    places = [adverse, 1 - adverse, 1 - adverse]
    graded = Rule(("poor", "nominal", "good"), lambda cases: rule.scores(cases)[:, places])
    return graded, [shares[adverse], *[shares[1 - adverse] / 2] * 2]


def _grouped(numbers: Indices, count: int) -> list[Indices]:
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.searchsorted(numbers[order], np.arange(count + 1)))[1:-1]

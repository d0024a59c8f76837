"""SPAR-H at full power: a nominal HEP times eight factors, for diagnosis and for action."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

from hra.base.errors import HraError
from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import scientific
from hra.methods.derivation import CERTAINTY, Basis, Derivation
from hra.methods.factors import Path, factors_in, with_factor
from hra.methods.protocol import Context, Contradiction, Method, Scale
from hra.methods.second_hand import TableValue
from hra.methods.spar_h.multipliers import (
    CERTAIN,
    FACTORS,
    NOMINAL,
    NOMINAL_HEP,
    PARTS,
    PartName,
    levels,
    multiplier_text,
)
from hra.methods.spar_h.spelling import LEVEL_KEYS, WorksheetSpelling
from hra.methods.spar_h.worksheet import Chosen, Rated, SparHSheet, WorksheetPart
from hra.methods.timeline import Timeline

# The rated factors that speak of each of SPAR-H's, in either taxonomy.
_RATED_AS = {
    "time": ("available_time",),
    "experience": ("experience", "training"),
    "ergonomics": ("ergonomics", "interface"),
    "work_processes": ("work_processes", "organization", "teamwork"),
}
# Within a tenth of the time required there is just enough. That is our reading of "about equal".
_JUST_ENOUGH = 1.1
_TIGHT = ("just enough", "barely adequate")
_ACTION_RATIOS = {"extra": 5, "expansive": 50}
_DIAGNOSIS_RATIOS, _DIAGNOSIS_MINUTES = {"extra": 1, "expansive": 2}, 30
# Eight multipliers below this cannot overflow.
_HUGE = 1e30


class SparH(Method[SparHSheet]):
    """SPAR-H multiplies a nominal HEP N by the product C of eight factors, for diagnosis and for
    action, and adds the two. By its rule, a part with three or more multipliers above 1 is
    N·C / (N·(C − 1) + 1). An imported worksheet keeps its file's policy on that."""

    name = "spar_h"
    title = "SPAR-H"
    reference = (
        "Gertman, D. and others (2005). The SPAR-H Human Reliability Analysis Method. "
        "NUREG/CR-6883, US NRC. Used at second hand."
    )
    has_time_factor = True
    Worksheet = SparHSheet
    spelling = WorksheetSpelling(SparHSheet, "SPAR-H worksheet")

    @cached_property
    def table_values(self) -> dict[str, TableValue]:
        values = []
        for part in PARTS:
            table = f"NUREG/CR-6883, {part} worksheet"
            values.append(TableValue(f"spar_h/{part}/nominal", NOMINAL_HEP[part], table, 1e-12))
            for factor, title in FACTORS.items():
                for level, value in levels(part, factor).items():
                    key, place = _key(part, factor, level), f"{table}, {title}: {level}"
                    if value not in (1, CERTAIN):
                        values.append(TableValue(key, value, place, 1e-6, 1e6))
        return {value.key: value for value in values}

    def _corrected(self, sheet: SparHSheet, context: Context) -> SparHSheet:
        """With this study's corrections of the table. An import has its file's own figures."""
        for name, part in sheet.parts.items():
            if part.nominal == NOMINAL_HEP[name] and not sheet.origin:
                nominal = context.value(self.table_values[f"spar_h/{name}/nominal"]).value
                if nominal != part.nominal:
                    parts = sheet.parts | {name: part.model_copy(update={"nominal": nominal})}
                    sheet = sheet.model_copy(update={"parts": parts})
            for factor, rated in part.factors.items():
                chosen = tuple(self._as_corrected(name, factor, c, context) for c in rated.chosen)
                if chosen != rated.chosen:
                    place = ("parts", name, "factors", factor)
                    sheet = with_factor(sheet, place, rated.model_copy(update={"chosen": chosen}))
        return sheet

    def _as_corrected(
        self, part: PartName, factor: str, chosen: Chosen, context: Context
    ) -> Chosen:
        tabled = (
            None if chosen.multiplier else self.table_values.get(_key(part, factor, chosen.level))
        )
        if tabled is None or (value := context.value(tabled).value) == tabled.value:
            return chosen
        return chosen.model_copy(update={"multiplier": value})

    def factor_name(self, sheet: SparHSheet, path: Path) -> str:
        return f"{path[1]} {path[-1]}".replace("_", " ")

    def factor_key(self, path: Path) -> str:
        return f"{path[1]}_{path[-1]}"

    def quantify(self, sheet: SparHSheet, context: Context) -> Derivation:
        times = (part.of("time") for part in sheet.parts.values())
        if not (context.time_is_factor or all(time.is_nominal for time in times)):
            raise HraError(
                "Time would count twice. "
                "Set the method's available time to nominal, or let time count as a factor."
            )
        corrected = self._corrected(sheet, context)
        derivation = _worksheet(corrected, sheet.rule)
        _remark(corrected, derivation, context)
        _remark_on_multipliers(sheet, context)
        if not sheet.origin:
            return derivation
        origin = f"Imported from {sheet.origin}, for {sheet.power} power"
        if context.as_imported.keys() - {"value", "median_factor"}:
            origin += ", and changed since"
        return replace(derivation, parts=[*derivation.parts, Derivation(origin)])

    def surely_quantifies(self, sheet: SparHSheet, timeline: Timeline | None) -> bool:
        if timeline and timeline.counts == "probability":
            return False
        return all(
            not rated.levels and (chosen.multiplier or 1) < _HUGE
            for part in sheet.parts.values()
            for rated in part.factors.values()
            for chosen in rated.chosen
        )

    def blocks(self, id_: str, sheet: SparHSheet, derivation: Derivation) -> Iterator[Block]:
        header = ("Factor", "Level", "Reason", "Multiplier")
        for part in derivation.operands:
            rows = {title: (title, "nominal", "", "×1") for title in FACTORS.values()}
            for _, node in part.walk():
                if node.label in rows:
                    rows[node.label] = node.label, node.choice, node.basis.reason or "", node.shown
            yield Table(f"{id_}: SPAR-H, {part.label.lower()}", header, [*rows.values()], labels=3)
        sentences = [f"{part}." for part in derivation.parts]
        if not sheet.rule:
            sentences.append("The rule for three or more negative factors is not applied.")
        yield Paragraph(" ".join(sentences))

    def contradictions(self, sheet: SparHSheet, timeline: Timeline) -> Iterator[Contradiction]:
        times = f"{timeline.available:g} minutes are available and {timeline.required:g} required"
        for name, part in sheet.parts.items():
            for level in (chosen.level for chosen in part.of("time").possible):
                if needs := _unmet(name, level, timeline):
                    text = f"The time for the {name} is rated {level}, which {needs}; {times}."
                    yield Contradiction(text, level in _ACTION_RATIOS)

    def variable(self, sheet: SparHSheet | None = None) -> list[str]:
        if sheet and sheet.power == "low":
            return []
        keys = (key for key, (part, _) in LEVEL_KEYS.items() if not sheet or part in sheet.parts)
        return [*FACTORS, *keys]

    def scales(self, sheet: SparHSheet) -> dict[str, Scale]:
        scales = {}
        for key in LEVEL_KEYS.keys() & self.variable(sheet):
            part, factor = LEVEL_KEYS[key]
            if sheet.parts[part].of(factor).levels:
                continue
            rated = {n: v for n, v in levels(part, factor).items() if v != 1 or n == NOMINAL}
            scales[key] = Scale(rated, _multiplier(part, factor, sheet.parts[part].of(factor)))
        return dict(sorted(scales.items()))

    def varied(
        self, sheet: SparHSheet, changes: Mapping[str, str], notes: list[str]
    ) -> SparHSheet | None:
        """A bare factor, as `stress`, stands for it in every part that the worksheet has."""
        texts: dict[str, str] = {}
        for key, level in changes.items():
            keys = [f"{part}_{key}" for part in sheet.parts] if key in FACTORS else [key]
            texts |= dict.fromkeys(keys, level)
        varied = self.spelling.edited(sheet, texts)
        is_fixed = varied and not any(factor.levels for _, factor in factors_in(varied))
        if varied and is_fixed and varied != sheet and (ruled := _by_the_rule(varied)):
            notes.append(
                "keeps its policy of no rule for three negative factors. "
                f"With the rule its worksheet would give {ruled:.4g}."
            )
        return varied


@lru_cache(maxsize=1024)
def _key(part: PartName, factor: str, level: str) -> str:
    return f"spar_h/{part}/{factor}/{level.replace(' ', '_')}"


def _worksheet(sheet: SparHSheet, has_rule: bool) -> Derivation:
    parts = [_part(name, part, has_rule) for name, part in sheet.parts.items()]
    return Derivation("By SPAR-H", rule="sum", parts=parts)


def _multiplier(part: PartName, factor: str, rated: Rated) -> float:
    return math.fsum(chosen.share * chosen.value(part, factor) for chosen in rated.chosen)


def _factor(part: PartName, factor: str, rated: Rated) -> Derivation:
    multiplier, terms = _multiplier(part, factor, rated), []
    is_split = len(rated.chosen) > 1 and multiplier != CERTAIN
    for chosen in rated.chosen if is_split else ():
        own = Derivation("Multiplier", chosen.value(part, factor))
        parts = Derivation("Share", chosen.share), own
        terms.append(Derivation(chosen.level, rule="product", parts=parts))
    return Derivation(
        FACTORS[factor],
        None if multiplier == CERTAIN else multiplier,
        "sum" if is_split else None,
        _basis(part, factor, rated.reason, rated.is_nominal),
        terms if is_split else (),
        choice=rated.level_text,
        shown=multiplier_text(multiplier),
    )


@lru_cache(maxsize=1024)
def _basis(part: PartName, factor: str, reason: str, is_nominal: bool) -> Basis:
    field = f"{part}_{factor}_reason"
    if is_nominal:
        return Basis(reason or None, field=field)
    return Basis(reason, field=field, rated=_RATED_AS.get(factor, (factor,)))


@lru_cache(maxsize=64)
def _nominal(hep: float) -> Derivation:
    return Derivation("Nominal HEP", hep)


def _part(name: PartName, part: WorksheetPart, has_rule: bool) -> Derivation:
    label, nominal = name.capitalize(), _nominal(part.nominal)
    factors = [_factor(name, factor, rated) for factor, rated in part.factors.items()]
    if any(factor.value is None for factor in factors):
        named = [replace(factor, value=None, rule=None, parts=()) for factor in factors]
        shown = "1, as a level makes failure certain"
        return Derivation(label, rule="greatest", parts=[*named, CERTAINTY], shown=shown)
    composite = math.prod(factor.figure for factor in factors)
    formula, parts = f"{part.nominal:g} × {composite:.6g}", (nominal, *factors)
    if has_rule and sum(factor.figure > 1 for factor in factors) >= 3:
        formula += f" / ({part.nominal:g} × ({composite:.6g} − 1) + 1)"
        odds = Derivation(label, rule="odds", parts=parts)
        return replace(odds, shown=f"{formula} = {scientific(odds.value)}")
    if (hep := part.nominal * composite) >= 1:
        parts = Derivation("Before the cap", hep, "product", parts=parts), CERTAINTY
        return Derivation(label, rule="least", parts=parts, shown=f"1, as {formula} is capped")
    return Derivation(label, hep, "product", parts=parts, shown=f"{formula} = {scientific(hep)}")


def _by_the_rule(sheet: SparHSheet) -> float | None:
    """The HEP with SPAR-H's rule, where the worksheet's policy gives another."""
    if sheet.rule:
        return None
    stated, ruled = (min(_worksheet(sheet, has_rule).figure, 1) for has_rule in (False, True))
    return None if math.isclose(stated, ruled) else ruled


def _remark(sheet: SparHSheet, derivation: Derivation, context: Context) -> None:
    if ruled := _by_the_rule(sheet):
        gives = f"Its worksheet gives {min(derivation.figure, 1):.4g}"
        policy = ", which is its file's policy" if sheet.origin else ""
        context.notes.append(
            f"{gives} without SPAR-H's rule for three or more negative factors{policy}. "
            f"The rule would give {ruled:.4g}."
        )
        context.departures.append(f"{gives}, and SPAR-H's rule {ruled:.4g}.")
    for part in derivation.parts:
        if part.rule == "odds" and (milder := _with_two_negatives(part)) > part.figure:
            context.notes.append(
                f"By SPAR-H's rule for three negative factors its {part.label.lower()} is "
                f"{part.figure:.4g}, which is lower than the {milder:.4g} "
                "that its two worst factors would give without the others."
            )


def _remark_on_multipliers(sheet: SparHSheet, context: Context) -> None:
    own_multipliers = [
        f"{name}_{factor}"
        for name, part in sheet.parts.items()
        for factor, rated in part.factors.items()
        for chosen in rated.chosen
        if chosen.multiplier not in (None, levels(name, factor).get(chosen.level, 1))
    ]
    if own_multipliers and sheet.power == "full":
        context.departures.append(f"The multiplier of {listing(own_multipliers)} is not SPAR-H's.")


def _with_two_negatives(part: Derivation) -> float:
    """The HEP if all negative factors but the two worst were nominal."""
    figures = [operand.figure for operand in part.operands]
    negatives = sorted(figure for figure in figures if figure > 1)
    return min(math.prod(figures) / math.prod(negatives[:-2]), 1)


def _unmet(part: PartName, level: str, timeline: Timeline) -> str:
    """What the level stands for, if the timeline does not give that."""
    available, required = timeline.available, timeline.required
    if level in (NOMINAL, "insufficient information", *_ACTION_RATIOS):
        if part == "action" and available < _ACTION_RATIOS.get(level, 0) * required:
            return f"needs {_ACTION_RATIOS[level]} times the time required"
        if part == "diagnosis" and (ratio := _DIAGNOSIS_RATIOS.get(level)):
            to_decide = available - timeline.act.minutes
            if to_decide <= (least := max(ratio * timeline.decide.minutes, _DIAGNOSIS_MINUTES)):
                return f"needs over {least:g} minutes to decide in, and there are {to_decide:g}"
        if available < _JUST_ENOUGH * required:
            return "needs some time to spare"
    elif level == "inadequate" and available >= _JUST_ENOUGH * required:
        return "means too little"
    elif level in _TIGHT and available >= _ACTION_RATIOS["extra"] * required:
        return "means none to spare"
    return ""

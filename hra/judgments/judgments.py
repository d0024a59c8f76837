"""The judgments of a study, and the tables that take their weights from them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from elicitation.ahp import MAX_ITEMS
from hra.base.errors import HraError, naming
from hra.base.files import PathLike, TableLike
from hra.base.names import choices, fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.base.validation import validated
from hra.blocks.document import Block, Heading, Note
from hra.judgments import questionnaire
from hra.judgments.comparison_tables import (
    AGGREGATE,
    IsPanel,
    OneTriangle,
    Triangle,
    read_panel,
    respelt,
)
from hra.judgments.matrices import name_key
from hra.model.spec import PREVIOUS, TableSpec, table_name
from hra.network.following import using_judgment
from hra.network.kinds import NETWORK
from hra.network.networks import Networks
from hra.ratings.kinds import TAXONOMY
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store
from hra.tables.frames import as_paths, require_named
from hra.tables.layout import Layout
from hra.tables.reading import with_folder
from hra.tables.workbook_writing import write_workbook
from hra.weights.blocks import weight_blocks
from hra.weights.comparisons import Comparisons, Expert
from hra.weights.hierarchy import Setup, check_groups, groups_text, read_groups
from hra.weights.judgment import Acceptance, Judgment
from hra.weights.kinds import ACCEPTANCE, COMPARISONS, EXPERT, SETUP, TOPIC, Topic, stored_judgment
from hra.weights.panel import Weights
from hra.weights.scale import ratio_text, read_ratio

JudgmentName = Annotated[str, Ask("Judgment", "A node, or NODE:transition.", metavar="JUDGMENT")]
_ExpertName = Annotated[str, Ask("Expert", "The name of one who has answered.")]
_VALUE = Ask(
    help="How many times A matters more than B: 1/9 to 9, or none.",
    read=lambda text: None if text == "none" else text,
)
_FILES = Ask("Files", "A questionnaire or a table for each expert.", metavar="TABLE...")
_NODE = Ask("Node", "Only for plain tables: whose parents they compare.")
_ITEMS = Ask("Items", "What it weighs.", flag="--items", commas=True)
_CORRECTS = Ask("Corrects", "A file from another folder replaces one of the same name.")
_WORKBOOK = Ask("File", "A new .xlsx file.", flag="--output -o", output=True)
_RECIPIENT = Ask("Expert", "Fills in their name and their answers so far.", empty="anybody")
_ASKED = Ask("Ask about", "Judgments.", argument=True, empty="all that need one")
_WHY_ACCEPTED = Ask("Reason", "It stands in the report, and lapses when an answer changes.")
_GROUPS = Ask(
    "Groups",
    'As "crew: training, teamwork; task: stress, time", or none.',
    typed=str,
    read=read_groups,
    write=groups_text,
)

_NOT_USABLE = "No result will use these weights until they are revised, or accepted with a reason."
_NO_NETWORK = "The study has no network yet. The template will take these weights when it is added."


@dataclass(frozen=True)
class JudgmentsImported(Shown):
    name: str
    weights: Weights | None
    notes: tuple[str, ...]


def imported_blocks(results: Sequence[JudgmentsImported]) -> Iterator[Block]:
    for imported in results:
        yield Heading(f"Judgment {imported.name}")
        # Notes are printed apart from their heading.
        prefix = f"{imported.name}: " if len(results) > 1 else ""
        for block in weight_blocks(imported.weights) if imported.weights else ():
            yield Note(prefix + block.text) if isinstance(block, Note) else block
        yield from (Note(prefix + note) for note in imported.notes)


@public
class Judgments:
    """A judgment is named after its table: `stress`, or `stress:transition`."""

    def __init__(self, store: Store, networks: Networks) -> None:
        self._store, self._networks = store, networks

    def names(self) -> list[str]:
        """Those that have been made."""
        return list(self._store.scopes(COMPARISONS))

    def experts(self) -> list[str]:
        panels = (self._store.keys(COMPARISONS, name) for name in self.names())
        return list(dict.fromkeys(chain(*panels)))

    def _tables(self, network: str | None) -> dict[str, TableSpec]:
        """The tables with parents to compare, by the name of their judgment."""
        if not self._networks.names():
            return {}
        tables = (t for t in self._networks.spec(network).tables() if t.kind == "chance")
        weighable = (table for table in tables if len(table.given) > 1 or table.recipe.judgment)
        return {table.recipe.judgment or table.name: table for table in weighable}

    def agenda(self, network: str | None = None) -> list[str]:
        """Those that the network has use for, and any others that have been made."""
        return list(dict.fromkeys([*self._tables(network), *self.topics(), *self.names()]))

    def topics(self) -> dict[str, tuple[str, ...]]:
        """Those that belong to no table, each with its items."""
        return {name: topic.items for name, topic in self._store.all(TOPIC).items()}

    def start(
        self,
        name: Annotated[str, Ask("Name", "By which a SLIM worksheet names it.")],
        items: Annotated[Sequence[str], _ITEMS],
        reason: str = "",
    ) -> Judgment:
        """A judgment of any items, such as the factors of a SLIM worksheet."""
        name, items = name.strip(), [item.strip() for item in items]
        with self._store.action(f"Start the judgment {name}", reason) as change:
            nodes = (node for spec in self._store.all(NETWORK).values() for node in spec.nodes)
            if not fold(name) or name.partition(":")[0] in (*nodes, *self.names()):
                raise HraError(f"{name!r} is taken by a node or a judgment. Choose another `name`.")
            if not 2 <= len({name_key(item) for item in items}) == len(items) <= MAX_ITEMS:
                raise HraError(f"Give from 2 to {MAX_ITEMS} `items`, each once.")
            change.put(TOPIC, name, Topic(items=tuple(items)))
            return stored_judgment(self._store, name, tuple(items))

    def uses(self, name: str) -> list[tuple[str, TableSpec]]:
        """The networks and tables that take their weights from it."""
        specs = self._store.all(NETWORK)
        return [
            (n, t) for n, spec in specs.items() for t in spec.tables() if t.recipe.judgment == name
        ]

    def get(self, name: str, network: str | None = None) -> Judgment:
        """Its items are its table's parents, if the network has that table."""
        if name not in self.agenda(network):
            raise HraError(f"There is no judgment {name}. {choices(name, self.agenda(network))}")
        table = self._tables(network).get(name)
        return stored_judgment(
            self._store, name, tuple(table.given) if table else self.topics().get(name)
        )

    def as_used(self, name: str) -> Judgment:
        """On the parents of the first table that takes its weights from it, if any does."""
        items = next((tuple(table.given) for _, table in self.uses(name)), None)
        return stored_judgment(self._store, name, items)

    def compare(
        self,
        name: JudgmentName,
        a: Annotated[str, Ask(help="One item.")],
        b: Annotated[str, Ask(help="Another.")],
        value: Annotated[str | float | None, _VALUE],
        expert: Annotated[str | None, Ask(help="Who judges.", empty="the author")] = None,
        network: str | None = None,
        reason: str = "",
    ) -> Judgment:
        """Records that `a` matters `value` times as much as `b`. None withdraws the answer."""
        expert = _spelling((expert or self._store.author).strip(), self.experts())
        ratio = None if value is None else read_ratio(value)
        answer = "unanswered" if ratio is None else ratio_text(ratio)
        summary = f"Judge {name} for {expert}: {a} over {b} is {answer}"
        with self._store.action(summary, reason) as change:
            judgment = self.get(name, network)
            _require_siblings(judgment, a, b)
            self._put(change, name, judgment.of(expert).with_answer(a, b, ratio))
            self._attach(change, name, network)
            return self.get(name, network) if name in self.agenda(network) else judgment

    def import_tables(
        self,
        *paths: TableLike,
        node: str,
        network: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
        corrects: bool = False,
        panel: bool = False,
        triangle: Triangle | None = None,
    ) -> JudgmentsImported:
        """One table for each expert. Names such as stress@-1 make it the node's transition.

        `corrects` says that a file from another folder is by the expert of the same name.
        """
        files = as_paths(paths)
        for file in () if panel else files:
            require_named(file, "expert")
        by_name = {file.name: file for file in files}
        experts = [
            self._located(answers, by_name[answers.source.file if answers.source else ""])
            for answers in read_panel(files, encoding, sheet, layout, panel, triangle)
        ]
        return self.add(experts, node, network, reason, corrects)

    def _located(self, answers: Comparisons, path: PathLike) -> Comparisons:
        source = answers.source and with_folder(answers.source, path, self._store.path)
        return answers.model_copy(update={"source": source})

    def import_files(
        self,
        *paths: Annotated[TableLike, _FILES],
        node: Annotated[str | None, _NODE] = None,
        network: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
        corrects: Annotated[bool, _CORRECTS] = False,
        panel: IsPanel = False,
        triangle: OneTriangle = None,
    ) -> list[JudgmentsImported]:
        """Tables of comparisons if a `node` is named, and otherwise questionnaires."""
        options: dict[str, Any] = {"network": network, "encoding": encoding, "sheet": sheet}
        options |= {"reason": reason, "layout": layout, "corrects": corrects}
        if node:
            return [
                self.import_tables(*paths, node=node, panel=panel, triangle=triangle, **options)
            ]
        if panel or triangle:
            raise HraError("Name the `node` of the matrices that `panel` or `triangle` is for.")
        return self.import_questionnaires(*paths, **options)

    def write_questionnaire(
        self,
        path: Annotated[PathLike, _WORKBOOK],
        expert: Annotated[str | None, _RECIPIENT] = None,
        names: Annotated[Sequence[str] | None, _ASKED] = None,
        network: str | None = None,
        replace: bool = False,
    ) -> int:
        """Of these judgments, or of all whose tables can take weights. Returns its questions."""
        spec, tables = self._networks.spec(network), self._tables(network)
        usual = [n for n, t in tables.items() if t.recipe.weighted or not t.recipe.method]
        judgments = [self.get(name, network) for name in names or usual]
        if not (count := sum(len(judgment.pairs) for judgment in judgments)):
            raise HraError(
                "No table has two parents to weigh. Add arcs, and a recipe with weights."
            )
        write_workbook(path, questionnaire.questionnaire(judgments, spec, expert), replace=replace)
        return count

    def import_questionnaires(
        self,
        *paths: TableLike,
        network: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
        corrects: bool = False,
    ) -> list[JudgmentsImported]:
        """Each answer replaces that expert's earlier one to the same pair."""
        spec, known = self._networks.spec(network), self.experts()
        files = as_paths(paths)
        returned = questionnaire.read_questionnaires(files, spec, encoding, sheet, layout)
        panels: dict[str, dict[str, Comparisons]] = {}
        for path, by_judgment in zip(files, returned, strict=True):
            for name, answers in by_judgment.items():
                if answers.expert == path.stem:
                    require_named(path, "expert")
                known.append(expert := _spelling(answers.expert, known))
                answers = self._located(answers, path).model_copy(update={"expert": expert})
                if not corrects:
                    _refuse_namesake(stored_judgment(self._store, name).of(expert), answers)
                if twin := panels.setdefault(name, {}).get(expert):
                    both = f"{twin.origin} and {answers.origin}"
                    raise HraError(f"{both} are both by {expert}. Give each its own name.")
                panels[name][expert] = answers
        blank = listing(p.name for p, read in zip(files, returned, strict=True) if not read)
        if not panels:
            raise HraError(f"{blank} holds no answer. Fill in which matters more, and how much.")
        experts = listing(dict.fromkeys(chain(*panels.values())))
        with self._store.action(f"Import the questionnaires of {experts}", reason) as change:
            first, *rest = (
                self._answered(change, name, panel.values(), network, reason)
                for name, panel in panels.items()
            )
        if blank:
            first = replace(first, notes=(*first.notes, f"{blank}: no answers, so passed over."))
        return [first, *rest]

    def _answered(
        self,
        change: Change,
        name: str,
        panel: Iterable[Comparisons],
        network: str | None,
        reason: str,
    ) -> JudgmentsImported:
        notes = []
        for new in panel:
            with naming(new.origin):
                judgment = self.get(name, network)
                for pair in new.pairs:
                    _require_siblings(judgment, pair.a, pair.b)
            old = judgment.of(new.expert)
            if replaced := new.differing_from(old):
                notes.append(f"{len(replaced)} earlier answer(s) of {new.expert} are replaced.")
            kept = (pair for pair in old.pairs if new.value(pair.a, pair.b) is None)
            merged = {"items": judgment.items, "pairs": (*kept, *new.pairs)}
            self._put(change, name, new.model_copy(update=merged))
        return self._finished(change, name, network, reason, notes)

    def _finished(
        self, change: Change, name: str, network: str | None, reason: str, notes: list[str]
    ) -> JudgmentsImported:
        notes = self._attach(change, name, network) + notes
        judgment = self.get(name, network)
        try:
            weights = judgment.weights()
        except HraError as error:
            return JudgmentsImported(name, None, (*notes, f"No weights yet. {error}"))
        if weights.doubtful and reason.strip():
            self.accept(name, reason)
        elif weights.doubtful and not judgment.reason:
            notes.append(_NOT_USABLE)
        return JudgmentsImported(name, weights, tuple(notes))

    def arrange(
        self,
        name: JudgmentName,
        groups: Annotated[Mapping[str, Sequence[str]] | None, _GROUPS] = None,
        aggregate: Annotated[str | None, AGGREGATE, Ask(empty="as before")] = None,
        network: str | None = None,
        reason: str = "",
    ) -> Judgment:
        """Sets its groups of items, or whether `judgments` or `weights` are aggregated.

        Answers to pairs that a grouping parts are kept, and count again when it is undone.
        """
        with self._store.action("", reason) as change:
            judgment = self.get(name, network)
            stated = {"groups": groups, "aggregate": aggregate}
            changes = {key: value for key, value in stated.items() if value is not None}
            setup = validated(Setup, vars(judgment.setup) | changes)
            if groups is not None:
                check_groups(judgment.items, setup.groups)
            if setup != judgment.setup:
                change.put(SETUP, name, setup)
            grouping = groups_text(setup.groups) or "no groups"
            change.summary = f"Arrange the judgment {name}: aggregate {setup.aggregate}; {grouping}"
            return self.get(name, network)

    def weighted_experts(self) -> dict[str, Expert]:
        return self._store.all(EXPERT)

    def weigh_expert(
        self,
        expert: _ExpertName,
        weight: Annotated[
            float | str, Ask("Weight", "Beside a usual expert's 1, in every judgment.")
        ],
        reason: Annotated[str, Ask("Reason", "Why. It stands in the report.")] = "",
    ) -> None:
        """How much their answers count in every judgment, beside a usual expert's 1."""
        expert = _spelling(expert, self.experts())
        if expert not in self.experts():
            raise HraError(f"{expert} has judged nothing. {choices(expert, self.experts())}")
        number = str(weight).replace(",", ".")
        stated = validated(Expert, {"weight": number, "reason": reason.strip()}, expert)
        if stated.weight != 1 and not stated.reason:
            raise HraError("An expert's weight needs its reason. Give one.")
        with self._store.action(f"Give {expert} the weight {stated.weight:g}", reason) as change:
            if stated.weight == 1:
                change.delete(EXPERT, expert)
            else:
                change.put(EXPERT, expert, stated)

    def add(
        self,
        panel: Sequence[Comparisons],
        node: str,
        network: str | None = None,
        reason: str = "",
        corrects: bool = False,
    ) -> JudgmentsImported:
        """An expert's earlier answers are replaced. A `reason` also accepts an inconsistency."""
        experts = listing(answers.expert for answers in panel)
        with self._store.action("", reason) as change:
            name, items, whose = self._compared_in(panel, node, network)
            change.summary = f"Import the judgment {name} by {experts}"
            before = stored_judgment(self._store, name)
            if before.setup.groups:
                raise HraError(
                    f"{name} has groups, which a square table cannot hold. Use a questionnaire."
                )
            typed: dict[str, str] = {}
            for answers in panel:
                new = respelt(answers, items, whose)
                expert = _spelling(new.expert, self.experts())
                if expert in typed:
                    raise HraError(
                        f"{typed[expert]} and {new.expert} name one expert. Give each its own name."
                    )
                typed[expert] = new.expert
                if not corrects:
                    _refuse_namesake(before.of(expert), new)
                # Another network may weigh other parents by the same judgment.
                rest = [p for p in before.of(expert).pairs if not {p.a, p.b} <= {*items}]
                all_items = dict.fromkeys(chain(items, *((pair.a, pair.b) for pair in rest)))
                merged = {"expert": expert, "pairs": (*new.pairs, *rest), "items": (*all_items,)}
                self._put(change, name, new.model_copy(update=merged))
            judgment = stored_judgment(self._store, name)
            notes = [
                f"These replace the earlier answers of {old.expert}. "
                "If that was another expert, undo this, and give the file another name."
                for old in before.panel
                if judgment.of(old.expert).pairs != old.pairs
            ]
            return self._finished(change, name, network, reason, notes)

    def _compared_in(
        self, panel: Sequence[Comparisons], node: str, network: str | None
    ) -> tuple[str, tuple[str, ...], str]:
        """The judgment that a panel is for, its items, and the words that introduce those."""
        if items := self.topics().get(node):
            return node, items, f"the judgment {node} compares"
        transition = any(PREVIOUS in item for answers in panel for item in answers.items)
        if not self._networks.names():
            name = table_name(node, "transition" if transition else "initial")
            items = stored_judgment(self._store, name).items or self._as_factors(panel[0].items)
            return name, items, f"the judgment {name} compares"
        table = self._networks.get(network).table_spec(node, transition)
        whose = f"the parents of {table.name} are"
        if not table.given:
            whose = f"{node} has no parents to compare."
        return table.recipe.judgment or table.name, tuple(table.given), whose

    def _as_factors(self, items: Sequence[str]) -> tuple[str, ...]:
        """Spelt as the template spells them, where they are factors."""
        ids = self._store.require(TAXONOMY, THE_ONE).ids
        known = {name_key(id_ + suffix): id_ + suffix for id_ in ids for suffix in ("", PREVIOUS)}
        return tuple(known.get(name_key(item), item) for item in items)

    def _put(self, change: Change, name: str, comparisons: Comparisons) -> None:
        levels = stored_judgment(self._store, name, comparisons.items).levels
        if (count := max(map(len, levels.values()))) > MAX_ITEMS:
            raise HraError(f"{name} has {count} items, and the limit is {MAX_ITEMS}. Group them.")
        if comparisons.pairs or comparisons.remarks:
            change.put(COMPARISONS, comparisons.expert, comparisons, name)
        else:
            change.delete(COMPARISONS, comparisons.expert, name)

    def _attach(self, change: Change, name: str, network: str | None) -> list[str]:
        table = self._tables(network).get(name)
        if table is None:
            return [] if name in self.topics() else [_NO_NETWORK]
        if table.recipe.weighted is None:
            return [
                f"{table.name} does not use these weights until its recipe is one with weights."
            ]
        if name in self.names():
            spec = self._networks.spec(network)
            change.put(NETWORK, spec.name, using_judgment(spec, table, name))
        return []

    def accept(self, name: JudgmentName, reason: Annotated[str, _WHY_ACCEPTED]) -> None:
        """Allows weights with a consistency ratio above 0.10, until an answer changes."""
        if not reason.strip():
            raise HraError("Inconsistent weights are used only with a reason. Give one.")
        summary = f"Accept the inconsistency of the judgment {name}"
        with self._store.action(summary, reason) as change:
            answers = stored_judgment(self._store, self._made(name)).fingerprint
            change.put(ACCEPTANCE, name, Acceptance(reason=reason.strip(), answers=answers))

    def remove(self, name: JudgmentName, expert: _ExpertName, reason: str = "") -> None:
        """Removes one expert's answers."""
        summary = f"Remove the answers of {expert} from the judgment {name}"
        with self._store.action(summary, reason) as change:
            if not change.delete(COMPARISONS, expert, self._made(name)):
                experts = self._store.keys(COMPARISONS, name)
                raise HraError(f"{name} has no answers by {expert}. {choices(expert, experts)}")

    def _made(self, name: str) -> str:
        if name not in self.names():
            made = listing(self.names()) or "none"
            raise HraError(f"No judgment {name} has been made. Made so far: {made}.")
        return name


def _refuse_namesake(old: Comparisons, new: Comparisons) -> None:
    """Two experts may both send an answers.csv. Only one in the same folder is a correction."""
    if not (old.source and new.source and new.source.folder):
        return
    is_named_by_file = fold(new.expert) == fold(Path(new.source.file).stem)
    if is_named_by_file and new.differing_from(old) and old.source.folder != new.source.folder:
        raise HraError(
            f"{new.source.file} would replace answers that {old.expert} has from another file. "
            "If it is by another expert, give it another name. "
            "If it corrects them, give `corrects`."
        )


def _spelling(expert: str, known: Sequence[str]) -> str:
    """One person counts once, in whatever case and spacing they write their name."""
    return next((name for name in known if fold(name) == fold(expert) != ""), expert)


def _require_siblings(judgment: Judgment, a: str, b: str) -> None:
    if (a, b) not in judgment.pairs and (b, a) not in judgment.pairs:
        levels = "; or of: ".join(listing(members, 20) for members in judgment.levels.values())
        raise HraError(
            f"{judgment.name} compares two different ones of: {levels}. Not {a} and {b}."
        )

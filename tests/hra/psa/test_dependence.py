"""One model of dependence, the queue, and the ways through it. Figures are worked by hand."""

import math
import random
from itertools import permutations, product

import numpy as np
import pytest
from pytest import approx

import hra
from hra import HraError
from tests.hra.psa import peers
from tests.properties.published import DEPENDENCE

A, B, C, D = (f"OP-XHE-{letter}" for letter in "ABCD")
COPY = f"{B}-HD"
FIGURES = {"IE": 0.5, "PUMP": 0.001, A: 0.04, B: 0.02, C: 0.003, D: 0.002}
low, moderate, high = (DEPENDENCE[level] for level in ("low", "moderate", "high"))


def timeline(cue, closes):
    minutes = {"delay": cue, "window": closes, "decide": 2, "act": 3}
    sources = {f"{name}_source": "made up" for name in minutes}
    return {**minutes, **sources, "time_counts": "factor"}


@pytest.fixture
def plant(study, import_psa):
    """A > B has the largest share, and C with D most to add."""
    import_psa(FIGURES, [f"IE PUMP {A} {B}", f"IE {C} {D}", f"IE PUMP {A} {C} {D}", "IE PUMP"])
    study.failures.configure(joint_floor=0)
    return study


@pytest.fixture
def ruled(study, import_psa):
    import_psa({**FIGURES, COPY: 0.51}, [f"IE PUMP {A} {COPY}", f"IE {C}"], [(A, B, COPY)])
    return study


def test_an_assessment_replaces_the_psas_rule(ruled):
    assert ruled.psa.total() == approx(0.5 * 0.001 * 0.04 * 0.51 + 0.5 * 0.003)
    ruled.failures.combine([A, B], ["low"], "another crew")
    assert ruled.psa.total() == approx(0.5 * 0.001 * 0.04 * low(0.02) + 0.5 * 0.003)
    assert [swap.is_replaced for swap in ruled.psa.swaps()] == [True]


@pytest.mark.parametrize(("parent", "copy"), [(1, 1), (0.2, 0.6), (0.001, 0.51)])
def test_a_copy_rises_with_its_parent_in_the_total_and_the_export(ruled, tmp_path, parent, copy):
    ruled.failures.set(B, value=parent, source="made up")
    assert ruled.psa.total() == approx(0.5 * 0.001 * 0.04 * copy + 0.5 * 0.003)
    ruled.failures.export(tmp_path / "H.BEI")
    assert peers.read_figures(tmp_path / "H.BEI")[COPY] == approx(copy)


def test_a_copy_counts_toward_its_parents_importance(ruled):
    part, total = 0.5 * 0.001 * 0.04 * 0.51, ruled.psa.total()
    parent = next(ranked for ranked in ruled.psa.risk().errors if ranked.event == B)
    assert (parent.fussell_vesely, parent.copies) == (approx(part / total), (COPY,))
    assert parent.risk_achievement_worth == approx((total - part + part / 0.51) / total)


def test_feed_and_bleed_is_first_in_the_generic_pwr(study, corpus):
    study.failures.import_files(*(corpus / "psa").iterdir())
    figures = peers.read_figures(corpus / "psa/G-PWR.BEI")
    cut_sets = peers.read_cut_sets(corpus / "psa/G-PWR.ESC")
    own = [c for c in cut_sets if any(name.startswith("HPI-XHE-XM-FAB") for name in c)]
    first = study.psa.risk().importances[0]
    assert (first.event, first.cut_sets) == ("HPI-XHE-XM-FAB", len(own))
    share = peers.sum_of(own, figures) / peers.sum_of(cut_sets, figures)
    assert first.fussell_vesely == approx(share, rel=0.01)


def test_the_queue_is_ranked_by_what_complete_dependence_would_add(plant):
    total, queue = plant.psa.total(), plant.psa.queue()
    added = {
        (C, D): 0.5 * 0.003 * (1 - 0.002),
        (A, C, D): 0.5 * 0.001 * 0.04 * (1 - 0.003 * 0.002),
        (A, B): 0.5 * 0.001 * 0.04 * (1 - 0.02),
    }
    assert [together.events for together in queue] == [*added]
    assert [together.stake * total for together in queue] == approx([*added.values()])
    assert plant.psa.risk().at_most == approx(total + sum(added.values()))


def test_a_queue_that_is_cut_says_what_the_rest_is_worth(plant, run):
    total, pair = plant.psa.total(), 0.5 * 0.001 * 0.04
    printed = " ".join(run("failures", "combinations", plant.path, "--top", "2").out.split())
    share, stake = pair * 0.02 / total, pair * 0.98 / total
    assert f"The rest have a share of {share:.2%}, and could add {stake:.2%}" in printed


def test_no_assessment_takes_the_total_above_the_bound(plant):
    plant.failures.combine([A, C, D], ["zero", "moderate"], "made up")
    bound, totals = plant.psa.risk().at_most, []
    for first, second in product(permutations([A, B]), permutations([C, D])):
        for order in (first, second):
            plant.failures.combine(order, ["complete"], "made up")
        totals.append(plant.psa.total())
    assert max(totals) <= bound < 1.02 * max(totals)


def test_the_timelines_propose_the_order_and_whether_they_are_close(plant):
    plant.failures.set(A, **timeline(120, 200), cues="low tank level")
    plant.failures.set(B, **timeline(10, 150), cues="high pressure")
    proposal = plant.psa.proposal([A, B])
    (link,) = proposal.links
    assert (proposal.events, link.close_in_time, link.level) == ((B, A), False, "moderate")
    assert "cued 105 minutes after" in link.reason
    plant.failures.set(A, delay=25)
    assert plant.psa.proposal([A, B]).links[0].level == "complete"


def test_an_order_that_contradicts_the_timelines_is_named(plant, run):
    plant.failures.combine([A, B], ["low"], "made up")
    plant.failures.set(A, **timeline(120, 200))
    plant.failures.set(B, **timeline(10, 60))
    assert "contradicts the events" in " ".join(run("check", plant.path).out.split())
    with pytest.raises(HraError, match=f"window of {B} has closed"):
        plant.failures.combine([A, B], ["high"], "made up")


def test_a_common_diagnosis_needs_a_reason_for_a_lower_level(plant):
    answers = {"same_crew": "no", "close_in_time": "no", "same_place": "no", "new_cues": "yes"}
    with pytest.raises(HraError, match="reason"):
        plant.failures.combine([A, B], [{**answers, "common_diagnosis": "yes"}])
    joint = plant.failures.combine([A, B], [{**answers, "success_between": "yes"}])
    assert joint.hep == approx(0.04 * low(0.02))
    assert plant.failures.combination([A, B]).links[0].success_between


def test_a_rule_assesses_all_that_match_and_one_undo_takes_it_back(plant):
    before = plant.psa.total()
    made = plant.psa.assess_all("*", holding=["*-D"], dependence="low", reason="hours apart")
    assert {c.events for c in made} == {(C, D), (A, C, D)}
    assert {link.reason for c in made for link in c.links} == {"hours apart"}
    triple = 0.04 * low(0.003) * moderate(0.002)
    assert plant.psa.total() == approx(0.5 * (0.001 * (0.0008 + triple + 1) + 0.003 * low(0.002)))
    with pytest.raises(HraError, match="No open combination"):
        plant.psa.assess_all("*-C", "*-D", reason="again")
    plant.undo()
    assert (plant.psa.total(), plant.failures.combinations()) == (before, [])
    with pytest.raises(HraError, match="reason"):
        plant.psa.assess_all("*", dependence="low")


def test_screening_takes_what_is_left_and_what_comes_later(plant, import_psa):
    plant.failures.combine([A, B], ["low"], "made up")
    plant.failures.screen("high", "one crew")
    pair, triple = 0.003 * high(0.002), 0.04 * high(0.003) * high(0.002)
    assert plant.psa.total() == approx(0.5 * (0.001 * (0.04 * low(0.02) + triple + 1) + pair))
    import_psa(FIGURES, [f"IE {B} {C}"])
    assert [together.state for together in plant.psa.queue()] == ["screened"]
    assert plant.psa.total() == approx(0.5 * 0.02 * high(0.003))
    plant.failures.screen("none")
    assert plant.psa.total() == approx(0.5 * 0.02 * 0.003)


@pytest.mark.parametrize("seed", range(10))
def test_a_screened_order_follows_the_heps_as_in_an_edit(study, import_psa, seed):
    draw = random.Random(seed)
    sets = {
        " ".join(["IE", *sorted(draw.sample([A, B, C, D], draw.randint(1, 4)))]) for _ in "1234"
    }
    import_psa({**FIGURES, COPY: 0.51}, [*sorted(sets), f"PUMP {A} {COPY} {C}"], [(A, B, COPY)])
    register = study.failures
    register.set(draw.choice([A, C, D]), type=draw.choice(["before", "after"]))
    register.screen(draw.choice(["low", "moderate", "high"]), "made up")
    risk, quantifier = study.psa.risk(), study.psa.quantifier()
    worths = {ranked.event: ranked.risk_achievement_worth for ranked in risk.errors}
    cases = [{name: 10 ** draw.uniform(-4, 0) for name in (A, B, C, D)} for _ in range(4)]
    heps = {name: np.array([case[name] for case in cases]) for name in cases[0]}
    at_once = quantifier.sum_of(np.arange(len(quantifier.parts)), heps)
    for name, worth in worths.items():
        register.set(name, value=1, source="made up")
        assert worth == approx(study.psa.total() / risk.total)
        study.undo()
    for case, total in zip(cases, at_once, strict=True):
        for name, hep in case.items():
            register.set(name, value=hep, source="made up")
        assert [total, quantifier.with_heps(case).total()] == approx([study.psa.total()] * 2)


def test_a_certain_error_goes_first_in_its_screened_combination(study, import_psa, run):
    import_psa(FIGURES, [f"IE {A} {C}"])
    study.failures.screen("high", "one crew")
    worths = {ranked.event: ranked.risk_achievement_worth for ranked in study.psa.risk().errors}
    assert worths[C] == approx(high(0.04) / (0.04 * high(0.003)))
    assert study.psa.queue()[0].levels == ("high",)
    assert f"{A} > {C} (100.0%)" in " ".join(run("check", study.path).out.split())


def test_known_cues_keep_their_order_beside_an_event_without_any(plant):
    plant.failures.set(A, **timeline(120, 200))
    plant.failures.set(D, **timeline(100, 150))
    assert plant.psa.proposal([A, C, D]).events == (D, A, C)


@pytest.mark.parametrize("suffixes", [["xml"], ["BEI", "FAY"], ["BEH", "BEI", "FAY"]])
def test_an_export_brings_back_the_order_and_the_psas_rule(study, import_psa, tmp_path, suffixes):
    sets = [f"IE {A} {B}", f"IE {C} {D}", f"IE {B} {C}", f"PUMP {B} {C} {D}"]
    import_psa({**FIGURES, COPY: 0.51}, sets, [(A, B, COPY)])
    register = study.failures
    register.set(B, type="after", **timeline(120, 200) | {"time_counts": "", "required_sigma": 1.5})
    register.set(C, method="spar_h", action_stress="high: alarms", **timeline(10, 60))
    register.set(D, type="before")
    register.screen("high", "one crew")
    ours = [tmp_path / f"h.{suffix}" for suffix in suffixes]
    for path in ours:
        register.export(path)
    with hra.create_study(tmp_path / "again.hra") as again:
        again.failures.import_files(*ours)
        again.failures.import_files(tmp_path / "P.BEI", tmp_path / "P.ESC")
        assert [t.events for t in again.psa.queue()] == [t.events for t in study.psa.queue()]
        assert again.psa.total() == approx(study.psa.total(), rel=1e-6)
        assert again.psa.risk().before == approx(study.psa.risk().before)


def test_the_psas_figure_is_not_taken_to_hold_an_exported_dependence(plant, write, tmp_path):
    link = {"dependence": "low", "after": A, "dependence_reason": "made up"}
    plant.failures.set(B, value=0.3, source="made up", **link)
    plant.failures.combine([C, D], ["low"], "made up")
    plant.failures.export(tmp_path / "h.FAY")
    theirs = write("Q.BEI", peers.basic_text(FIGURES | {B: 0.3}))
    with hra.create_study(tmp_path / "again.hra") as again:
        again.failures.import_files(theirs, tmp_path / "P.ESC")
        again.psa.confirm("*XHE*")
        again.failures.import_files(tmp_path / "h.FAY")
        assert again.failures.get(B).hep == approx(low(0.3))


@pytest.mark.parametrize(
    "change",
    [
        lambda register: register.combine([C, D], ["high"], "made up"),
        lambda register: register.combine([D, C], ["low"], "made up"),
        lambda register: register.set(D, value=0.001, source="made up"),
        lambda register: register.configure(joint_floor=0.01),
    ],
)
def test_the_review_of_a_combination_lapses_with_what_it_read(plant, change):
    register = plant.failures
    plant.psa.assess_each([(C, D)], "low", "made up")
    assert register.review("* > *", "approved") == [f"{C} > {D}"]
    register.set(A, value=0.5, source="made up")
    assert register.review_of_joint(register.combination([C, D])).status == "approved"
    change(register)
    standing = register.review_of_joint(register.combination([C, D]))
    assert (standing.status, bool(standing.changed)) == ("draft", True)


def test_a_review_takes_patterns_and_none_if_one_fits_nothing(plant):
    with pytest.raises(HraError, match="no failure event X"):
        plant.failures.review(["*-A", "X*"])
    assert plant.failures.review(["*-[BC]"]) == [B, C]
    statuses = [plant.failures.review_of(id_).status for id_ in (A, B, C)]
    assert statuses == ["draft", "checked", "checked"]


def test_the_cut_off_shows_in_a_crowd_of_cut_sets(study, import_psa):
    figures = {f"PART-{number}": 1e-9 * 1.01**number for number in range(200)}
    import_psa({**figures, A: 0.1}, [*figures, A])
    assert study.psa.risk().cut_off == 1e-9
    import_psa({**figures, A: 0.1}, [*list(figures)[::20], A])
    assert study.psa.risk().cut_off is None


def test_raised_heps_keep_a_combination_above_the_cut_off(ruled, tmp_path):
    ruled.failures.combine([C, D], ["low"], "made up")
    ruled.failures.export(tmp_path / "HIGH.BEI", raised=0.1)
    raised = peers.read_figures(tmp_path / "HIGH.BEI")
    assert [raised[name] for name in (A, B, C, D)] == [0.1] * 4
    assert raised[COPY] >= 0.51
    assert min(raised.values()) >= 0.1


def test_a_frequency_above_one_reaches_scram(study, import_psa, tmp_path):
    import_psa({**FIGURES, "IE": 40.0}, [f"IE PUMP {A} {B}", f"IE {C} {D}", f"IE {B} {C} {D}"])
    study.failures.configure(joint_floor=0)
    study.psa.assess_each([(A, B), (C, D)], "low", "made up")
    study.failures.separate([C, D])
    study.failures.combine([B, C, D], ["zero", "moderate"], "made up")
    study.failures.export(tmp_path / "h.xml", fault_tree=True)
    by_hand = 0.001 * 0.04 * low(0.02) + 0.003 * 0.002 + 0.02 * 0.003 * moderate(0.002)
    assert peers.scram(tmp_path / "h.xml")["HRA-TOTAL"] == approx(40 * by_hand, rel=1e-5)


def test_a_variant_follows_its_parent_but_for_its_own_fields(study):
    register = study.failures
    register.set("P", action_stress="high: alarms", action_complexity="moderate: two faults")
    register.derive("P", "FIRE", "during a fire", action_stress="extreme: smoke")
    register.derive("FIRE", "QUAKE", "bin 3", multiplier=10)
    register.copy("P", "TWIN")
    register.review(["FIRE", "TWIN"], "approved")
    register.set("P", action_complexity="high: three faults", action_stress="nominal")
    heps = [register.get(id_).hep for id_ in ("P", "FIRE", "QUAKE", "TWIN")]
    assert heps == approx([0.001 * 5, 0.001 * 5 * 5, 0.001 * 5 * 5 * 10, 0.001 * 2 * 2])
    assert [register.review_of(id_).status for id_ in ("FIRE", "TWIN")] == ["draft", "approved"]
    with pytest.raises(HraError, match="FIRE"):
        register.remove("P")


def test_a_variant_and_its_parent_are_drawn_together(study, import_psa):
    """The square of a lognormal has exp(σ²) times the square of its mean."""
    study.failures.set(A, value=0.001, source="made up", error_factor=3)
    study.failures.derive(A, B, "during a fire", multiplier=2)
    import_psa({"IE": 1.0, A: 0.001, B: 0.002}, [f"IE {A} {B}"])
    study.failures.configure(joint_floor=0)
    together = study.targets.get("total").uncertainty(samples=20_000)
    study.failures.remove(B, "variant")
    study.failures.set(B, value=0.002, source="made up")
    apart = study.targets.get("total").uncertainty(samples=20_000)
    assert together.summary.mean == approx(2e-6 * math.exp((math.log(3) / 1.645) ** 2), rel=0.05)
    assert apart.summary.mean == approx(2e-6, rel=0.05)


def test_the_commands_and_the_report(plant, run, page, tmp_path):
    def ok(verb, *arguments):
        return run("failures", verb, plant.path, *arguments, "--json").json

    queue = ok("combinations")
    assert queue["combinations"][0]["proposed"]["levels"] == ["complete"]
    assert queue["proposed_total"] == approx(queue["at_most"])
    assert ok("combine", A, B, "--as-proposed")["hep"] == approx(0.04)
    ok("assess", "*-C", "*-D", "-d", "no,no,no,yes", "--reason", "the next shift")
    assert run("failures", "screen", plant.path, "high", "--reason", "one crew").code == 0
    assert run("failures", "review", plant.path, "* > *", "--status", "approved").code == 0
    triple = 0.04 * high(0.003) * high(0.002)
    total = 0.5 * (0.001 * (0.04 + triple + 1) + 0.003 * low(0.002))
    assert ok("importance")["total"] == approx(total)
    found = ok("cut-sets", C, D)
    assert [(cut_set["initiator"], len(cut_set["events"])) for cut_set in found] == [
        ("IE", 3),
        ("IE", 5),
    ]
    assert sum(cut_set["value"] for cut_set in found) == approx(
        0.5 * (0.003 * low(0.002) + 0.001 * triple)
    )
    text = page(plant, tmp_path / "r.html")
    assert all(words in text for words in ("the next shift", "one crew", f"{total:.2e}"))

"""`list`, `show`, `why`, the report and each export give the same figure."""

import csv
import json
import math
import re
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

from hypothesis import given
from pytest import approx
from python_calamine import CalamineWorkbook

import hra
from tests.properties.building import beside, build
from tests.properties.disguises import disguised_plants
from tests.properties.figures import exactly
from tests.properties.plants import plants
from tests.properties.published import DEPENDENCE
from tests.properties.seeding import seeded

NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"


def to_three_digits(expected):
    return approx(expected, rel=5.01e-3, abs=1e-30)


def heps_of(study):
    return {event.id: event.hep for event in study.failures.all()}


def number_after(words, text):
    return float(re.search(f"{words}({NUMBER})", text)[1])


def records(rows):
    header, *body = rows
    return [dict(zip(header, row, strict=True)) for row in body]


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return [sheet.to_python() for sheet in every]


def csv_records(path):
    """Without the apostrophe that keeps a name such as -HD from being run as a formula."""
    rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True))
    return records([[cell.removeprefix("'") for cell in row] for row in rows])


@seeded(3)
@given(plant=plants())
def test_the_commands_print_the_same_figures(run, plant):
    with build(plant) as study:
        heps, path = heps_of(study), study.path
        listed = run("failures", "list", path, "--json").json
        assert {event["id"]: event["hep"] for event in listed} == exactly(heps)
        table = run("failures", "list", path).out
        for name in ("event0", "event1", "event2", "event3"):
            assert number_after(rf"(?m)^{name} \D*", table) == to_three_digits(heps[name])
            for command in ("show", "why"):
                printed = run("failures", command, path, name).out
                assert number_after(r"HEP\s+", printed) == to_three_digits(heps[name])
        total = run("failures", "importance", path, "--json").json["total"]
        varied = run("failures", "vary", path, "--json").json["as recorded"]
        assert total == varied["total"] == exactly(study.psa.risk().total)
        assert varied["heps"] == exactly(heps)


@seeded(3)
@given(plants())
def test_the_report_and_its_workbook_print_the_same_figures(plant):
    with build(plant) as study:
        heps, total = heps_of(study), study.psa.risk().total
        hra.write_report(study, beside(study, "report.html"))
        page = re.sub(r"(?s)<(svg|style).*?</\1>", "", beside(study, "report.html").read_text())
        tables = sheets(hra.export_study(study, beside(study, "study.xlsx")))
    text = " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())
    for name, hep in heps.items():
        in_the_summary = number_after(rf"their HEPs of record .*? {name} .*?draft ", text)
        on_its_sheet = number_after(rf"\d {name} (?:made up\. )?HEP ", text)
        assert [in_the_summary, on_its_sheet] == to_three_digits([hep, hep])
    assert number_after("the PSA's own figures, and ", text) == to_three_digits(total)
    with_heps = [
        {row[0]: row[header.index("HEP")] for row in table[at + 1 :]}
        for table in tables
        for at, header in enumerate(table)
        if header[:1] == ["Event"] and "HEP" in header
    ]
    assert exactly(heps) in with_heps
    for table in with_heps:
        in_register = {name: hep for name, hep in table.items() if name in heps}
        assert in_register == exactly({name: heps[name] for name in in_register})


def mard_lines(path):
    lines = (line for line in path.read_text().splitlines() if not line.startswith("*"))
    return [[cell.strip() for cell in line.split(",")] for line in lines if "," in line]


def open_psa_mean(expression):
    figures = [open_psa_mean(each) for each in expression]
    if expression.tag == "float":
        return float(expression.get("value"))
    if expression.tag == "beta-deviate":
        return figures[0] / sum(figures)
    if expression.tag == "gamma-deviate":
        return math.prod(figures)
    assert expression.tag in ("lognormal-deviate", "min"), expression.tag
    return figures[0]


def open_psa_means(path):
    return {
        event.find("attributes/attribute[@name='id']").get("value"): open_psa_mean(event[-1])
        for event in ElementTree.parse(path).iter("define-basic-event")
        if event.find("attributes/attribute[@name='method']") is not None
    }


@seeded(10)
@given(disguised_plants())
def test_each_export_holds_the_same_figures(plant):
    with build(plant) as study:
        heps = heps_of(study)
        paths = {end: beside(study, f"HRA.{end}") for end in ("csv", "xlsx", "BEI", "BEH", "xml")}
        for path in paths.values():
            study.failures.export(path)
        register, combinations = map(records, sheets(paths["xlsx"]))
        for rows in (register, csv_records(paths["csv"])):
            assert {row["id"]: float(row["HEP"]) for row in rows} == exactly(heps)
        # Both have the dependent events too.
        lines = {line[0]: float(line[12]) for line in mard_lines(paths["BEI"])}
        assert {name: lines[name] for name in heps} == exactly(heps)
        worksheets = {
            line[0]: float(line[6]) for line in mard_lines(paths["BEH"]) if line[4] == "Y"
        }
        assert worksheets
        assert worksheets == exactly({name: heps[name] for name in worksheets})
        means = open_psa_means(paths["xml"])
        assert {name: means[name] for name in heps} == exactly(heps)
        joints = {
            " > ".join(each.events): study.failures.joint(each).hep
            for each in study.failures.combinations()
        }
        exported = {row["Combination"]: row["All fail, with the floor"] for row in combinations}
        assert exported == exactly(joints)


@seeded(10)
@given(disguised_plants())
def test_a_plan_writes_the_same_figures(plant):
    with build(plant) as study:
        heps, total = heps_of(study), study.psa.risk().total
        plan = beside(study, "plan.yaml")
        plan.write_text(json.dumps({"model": study.path.name, "failures": {"unchanged": {}}}))
        hra.run_plan(plan, beside(study, "results"), workers=1)
        written = json.loads((beside(study, "results") / "failures.json").read_text())
        rows = csv_records(beside(study, "results") / "failures.csv")
    for variation in written["variations"].values():
        assert variation["heps"] == exactly(heps)
        assert variation["total"] == exactly(total)
    assert {r["event"]: float(r["value"]) for r in rows if r["event"] in heps} == exactly(heps)


def shown(why):
    """The figure of a line of `why`: that after its equals sign, or else after its last colon."""
    statement = why.text.partition(". Source")[0]
    return float(re.findall(f"[:=] ({NUMBER})", statement)[-1])


def from_parts(method, parts):
    """What the lines under a method's figure come to."""
    if parts[0].text.startswith("Before the cap"):
        return from_parts(method, parts[0].because)
    if method == "value":
        return shown(parts[0])
    if method == "steps":
        factors = (step.because if "not recovered" in step.text else [step] for step in parts)
        return min(1, sum(math.prod(map(shown, figures)) for figures in factors))
    if method == "spar_h":
        return min(1, sum(map(worksheet_part, parts)))
    (summed,) = (part for part in parts if part.text.startswith("Summed over"))
    terms = [term.text for term in summed.because if "×" in term.text]
    return sum(number_after(": ", term) * number_after(r"P\(fail\) ", term) for term in terms)


def worksheet_part(part):
    if part.because[0].text.startswith("Before the cap"):
        return min(1, worksheet_part(replace(part, because=part.because[0].because)))
    multipliers = [number_after("×", factor.text) for factor in part.because if "×" in factor.text]
    nominal, composite = 0.01 if "Diagnosis" in part.text else 0.001, math.prod(multipliers)
    if sum(each > 1 for each in multipliers) >= 3:
        return nominal * composite / (nominal * (composite - 1) + 1)
    return nominal * composite


def after_stage(text, before, floor):
    if level := re.match(r"With (\w+) dependence", text):
        return DEPENDENCE[level[1]](before)
    if text.startswith("Or out of time"):
        return 1 - (1 - before) * (1 - number_after("probability ", text))
    if text.startswith("Raised to the floor"):
        return floor
    return 1 if "minutes short" in text else before


@seeded(10)
@given(plants())
def test_the_parts_that_why_shows_come_to_the_hep(plant):
    with build(plant) as study:
        for name, hep in heps_of(study).items():
            why = hra.why(study, name)
            of_record = why.because[0]
            assert [number_after("HEP ", why.text), shown(of_record)] == to_three_digits([hep, hep])
            has_stages = of_record.because[0].text.startswith("By ")
            method, *stages = of_record.because if has_stages else [of_record]
            figure = shown(method)
            if method.because[0].text.startswith("With logged-value"):
                method = max(method.because, key=shown)
                assert shown(method) == figure
            at_stated_inputs = re.search(f"at the stated inputs ({NUMBER})", method.because[0].text)
            figure = float(at_stated_inputs[1]) if at_stated_inputs else shown(method)
            parts = from_parts(plant["events"][name]["method"], method.because)
            assert parts == approx(figure, rel=0.02)
            figure = shown(method)
            for stage in stages:
                figure = after_stage(stage.text, figure, study.failures.settings.floor)
                assert shown(stage) == approx(figure, rel=0.02)
            assert figure == approx(hep, rel=0.02)

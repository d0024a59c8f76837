"""SCRAM, and a reader of SAPHIRE's files that shares nothing with ours."""

import math
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.properties.published import DEPENDENCE

LEVELS = list(DEPENDENCE)


def scram(*files, report=None):
    """The sum of the cut sets of each top event or sequence, to six digits."""
    if not shutil.which("scram") and not os.environ.get("CI"):
        pytest.skip("Install scram to run this.")
    command = ["scram", "--zbdd", "--rare-event", "--probability", "true", *map(str, files)]
    ran = subprocess.run(command, capture_output=True, check=False)
    assert ran.returncode == 0, ran.stderr.decode()
    if report:
        report.write_bytes(ran.stdout)
    sums = ElementTree.fromstring(ran.stdout).iter("sum-of-products")
    return {each.get("name"): float(each.get("probability")) for each in sums}


def basic_line(name, figure):
    return f"{name}, 1, , , 0, {figure!r}, 0, 0, 0, , , 0, {figure!r}, Y, RANDOM, CD, P"


def basic_text(figures):
    return "\n".join(["P=", *(basic_line(*each) for each in figures.items())])


def cut_set_text(cut_sets, end_state="CD"):
    listed = " +\n".join(" * ".join(sorted(events)) for events in cut_sets)
    return f"P, {end_state},RANDOM/CD\n=\n{listed} .\n^EOS\n"


def rule_text(rules):
    """Of (earlier, later, copy), as one chain."""
    clauses = (f"if {a} * {b} then\n DeleteEvent = {b};\n AddEvent = {c};\n" for a, b, c in rules)
    return f"P=\n{'els'.join(clauses)}endif\n"


def read_figures(path):
    rows = (line.split(",") for line in path.read_text().splitlines() if line[:1] != "*")
    return {row[0].strip(): float(row[12]) for row in rows if len(row) == 17}


def read_cut_sets(path):
    body = path.read_text().partition("\n=")[2].partition("^EOS")[0].strip().rstrip(".")
    return [{name.strip() for name in cut_set.split("*")} for cut_set in body.split("+")]


def after_rules(cut_sets, text):
    """As SAPHIRE makes them: of each if with its elsifs, the first branch that fits."""
    chains = [
        [
            ({*re.findall(r"[\w-]+", condition)}, re.findall(r"(Delete|Add)Event = ([\w-]+)", body))
            for condition, body in re.findall(r"if (.*?)then(.*?)(?:els|$)", chain, re.S)
        ]
        for chain in re.sub(r"\|.*", "", text).split("endif")
    ]
    ruled = []
    for events in map(set, cut_sets):
        for chain in chains:
            for verb, name in next((orders for needed, orders in chain if needed <= events), ()):
                (events.add if verb == "Add" else events.remove)(name)
        ruled.append(events)
    return ruled


def sum_of(cut_sets, figures):
    def chance(name):
        return 1 - figures[name[1:]] if name[0] == "/" else figures[name]

    return math.fsum(math.prod(map(chance, events)) for events in cut_sets)


def assess_at_random(study, draw, count):
    """Of those that are to assess, in any order and at any levels."""
    open_ = [together.events for together in study.psa.queue() if together.state == "to assess"]
    chosen = draw.sample(open_, min(count, len(open_)))
    for events in chosen:
        order = list(study.psa.proposal(events).events)
        if not study.failures.own_dependences().keys() & {*order}:
            draw.shuffle(order)
        study.failures.combine(order, [draw.choice(LEVELS) for _ in order[1:]], "at random")
    return len(chosen)

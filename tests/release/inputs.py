"""Synthetic input files, for the stored studies and for the manual's examples."""

import random
from pathlib import Path

import hra

FACTORS = (
    *("teamwork", "training", "procedures", "interface", "complexity", "automation"),
    *("organization", "available_time", "environment", "attention", "stress"),
)
SPAR_H_FACTORS = (
    *("Available Time", "Stress/Stressors", "Complexity", "Experience/Training", "Procedures"),
    *("Ergonomics/HMI", "Fitness for Duty", "Work Processes"),
)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return name


def table(name, headings, rows):
    lines = [headings, *(",".join(map(str, row)) for row in rows)]
    return write(name, "\n".join(lines) + "\n")


def grades(count):
    """By report: grades that follow two hidden factors."""
    chance, by_report = random.Random(1), {}
    for number in range(1, count + 1):
        hidden = chance.gauss(0, 1), chance.gauss(0, 1)
        by_report[f"EV-{number:03}"] = {
            factor: min(5, max(1, round(3 + hidden[place % 2] + chance.gauss(0, 0.6))))
            for place, factor in enumerate(FACTORS)
        }
    return by_report


def reports(name, count):
    rows = []
    for number, (report, graded) in enumerate(grades(count).items()):
        text = f"Synthetic event {number}. The diesel was started on the wrong train."
        text += " It turned out that step 4.2 did not name the train."
        if graded["training"] <= 2:
            text += " The crew had no training and had never drilled the task."
        rows.append((report, f"{2014 + number % 8}-03-15", f"Synthetic event {number}", text))
    return table(name, "id,date,title,text", rows)


def ratings(name, count):
    rows = [
        (report, *graded.values(), "perception" if graded["attention"] <= 3 else "none")
        for report, graded in grades(count).items()
    ]
    return table(name, f"id,{','.join(FACTORS)},failure", rows)


def wearables(name, people=6):
    chance, rows = random.Random(2), []
    for person in range(1, people + 1):
        for number in range(10):
            tired = number % 2
            pulse, sway = chance.gauss(70 + 12 * tired, 4), chance.gauss(3 + 1.5 * tired, 0.7)
            pace = chance.gauss(100 - 8 * tired, 4)
            state = "fatigue" if tired else "notfatigue"
            rows.append((f"P{person}", state, f"{pulse:.1f}", f"{sway:.2f}", f"{pace:.1f}"))
    return table(name, "subject,state,pulse,sway,pace", rows)


def shift(name):
    rows = [(68 + 1.5 * step, 2.8 + step / 5, 101 - step) for step in range(10)]
    return table(name, "pulse,sway,pace", [[f"{cell:.1f}" for cell in row] for row in rows])


def basic_event(name, probability, model="RANDOM", law=" ", parameter=0.0, kind="1"):
    """A line of a .BEI file."""
    zero, value = "0.000E+000", f"{probability:.3E}"
    return (
        f"{name}, {kind}, , {law}, {parameter:.3E}, {value}, {zero}, {zero}, {zero}, , , {zero}, "
        f"{value}, Y, {model}, CD, SYNTHETIC"
    )


def worksheet(name, hep, **levels):
    """The lines of a .BEH file for one action. `levels` are (level, multiplier) by factor."""
    chosen = {key.lower(): level for key, level in levels.items()}
    lines = [f"Y, Full, {hep:.3E}", "Diagnosis is not modeled, ", "Action is modeled, 1.0E-3"]
    for factor in SPAR_H_FACTORS:
        level, multiplier = chosen.get(factor.split("/")[0].lower(), ("Nominal", 1))
        lines.append(f"{factor}, {level}, 100%, {multiplier:.2f}, Synthetic")
    lines.append("Dependency is not modeled, ")
    return "\n".join([*(f"{name}, RANDOM, CD, SYNTHETIC, {line}" for line in lines), "^EOS"])


def mard(name, *lines):
    return write(name, "\n".join(["* Synthetic", "SYNTHETIC =", *lines]) + "\n")


def cut_sets(name, *sets, model="RANDOM"):
    body = " +\n".join(sets)
    return write(name, f"* Synthetic\nSYNTHETIC, CD,{model}/CD\n=\n{body} .\n^EOS\n")


def psa():
    """The five MAR-D files of a small plant, in which no assessment is ambiguous."""
    probabilities = {
        "IE-LEAK": 2e-2,
        "IE-TRIP": 0.5,
        "AFW-PUMPS": 3e-4,
        "DIESELS": 2e-3,
        "HPI-XHE-XM-FAB": 4e-3,
        "MFW-XHE-XM-RESTORE": 2e-2,
        "RHR-XHE-XM-OPERATE": 6e-3,
        "CCW-XHE-XM-ALIGN": 3e-3,
        "CCW-XHE-XM-ALIGN-HD": 0.5015,
        "SWS-XHE-XM-START": 8e-3,
        "OEP-XHE-XL-NR01H": 0.4,
        "EPS-XHE-XX-NR02H": 0.6,
    }
    lognormal = {"law": "L", "parameter": 3}
    return [
        mard(
            "PLANT.BEH",
            worksheet("HPI-XHE-XM-FAB", 4e-3, stress=("High", 2), complexity=("Moderate", 2)),
            worksheet("MFW-XHE-XM-RESTORE", 2e-2, procedures=("Incomplete", 20)),
        ),
        mard(
            "PLANT.BEI",
            *(
                basic_event(name, value, **(lognormal if value < 0.1 else {}))
                for name, value in probabilities.items()
            ),
        ),
        mard("PLANT.BED", *(f"{name}, Synthetic {name}, SYNTHETIC" for name in probabilities)),
        mard(
            "PLANT.FAY",
            "if SWS-XHE-XM-START * CCW-XHE-XM-ALIGN then",
            "  DeleteEvent = CCW-XHE-XM-ALIGN;",
            "  AddEvent = CCW-XHE-XM-ALIGN-HD;",
            "endif",
        ),
        cut_sets(
            "PLANT.ESC",
            "IE-TRIP * AFW-PUMPS * MFW-XHE-XM-RESTORE * HPI-XHE-XM-FAB",
            "IE-LEAK * RHR-XHE-XM-OPERATE",
            "IE-LEAK * AFW-PUMPS * HPI-XHE-XM-FAB",
            "IE-LEAK * SWS-XHE-XM-START * CCW-XHE-XM-ALIGN-HD",
            "IE-LEAK * DIESELS * OEP-XHE-XL-NR01H * EPS-XHE-XX-NR02H",
        ),
    ]


def workload(name):
    """Two groups of different people."""
    chance = random.Random(3)
    rows = [
        (f"P{10 * place + number}", group, *(round(chance.gauss(m, m / 8), 1) for m in means))
        for place, (group, means) in enumerate({"paper": (60, 200), "screen": (45, 190)}.items())
        for number in range(1, 9)
    ]
    return table(name, "participant,group,workload,seconds", rows)


def spam_answers(name, people=("P1", "P2", "P3", "P4")):
    answers = [(2, 3, 1), (4, 5, 4), (3, 2, 5), (5, 3, 2)]
    rows = [(person, *row) for person, row in zip(people, answers, strict=True)]
    return table(name, "participant,monitoring,planning,intervention", rows)


def run_log(name):
    rows = [(0, 0, ""), (10, 2, ""), (25, 3, "acknowledge"), (40, 3, "valve"), (90, 0, "")]
    return table(name, "time,alarms,action", rows)


def gaze(name):
    chance = random.Random(4)
    rows = [(n / 50, *(round(chance.gauss(m, 60)) for m in (900, 500))) for n in range(100)]
    return table(name, "time,gaze x,gaze y", rows)


def recording(name, seconds, step=1):
    """Skin conductance that rises over the second half."""
    chance = random.Random(5)
    rows = [
        (time, f"{2 + 3 * max(0, time / seconds - 0.5) + chance.gauss(0, 0.02):.3f}")
        for time in range(0, seconds + 1, step)
    ]
    return table(name, "time,eda", rows)


def survey(name):
    rows = [list(graded.values())[:6] for graded in grades(120).values()]
    return table(name, "a,b,c,d,e,f", rows)


def comparisons(name, items, weights):
    rows = [
        (item, *(f"{own}/{other}" for other in weights))
        for item, own in zip(items, weights, strict=True)
    ]
    return table(name, f",{','.join(items)}", rows)


def workbook(name, **sheets):
    import xlsxwriter

    with xlsxwriter.Workbook(name) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return name


def answer_questionnaire(blank, name, expert):
    """Saves it as an expert might, who finds the first item of each pair twice as important."""
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(blank) as book:
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python()
            for title in book.sheet_names
        }
    for rows in sheets.values():
        column = None
        for row in rows:
            if "Your name" in row:
                row[row.index("Your name") + 1] = expert
            elif "Which matters more?" in row:
                column = row.index("Which matters more?")
            elif column is not None and any(row):
                row[column : column + 2] = "A", 2
    Path(name).parent.mkdir(exist_ok=True)
    return workbook(name, **sheets)


def plant(rated=0):
    """Opens a new `plant.hra` with the template's network, and so many rated reports."""
    study = hra.create_study("plant.hra", "synthetic analyst")
    study.networks.import_template("situation-awareness")
    if rated:
        study.reports.import_files(reports("reports.csv", rated))
        study.ratings.import_table(ratings("ratings.csv", rated), rater="synthetic A")
    return study

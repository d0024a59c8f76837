"""The example's PSA, as SAPHIRE and an Open-PSA tool would export it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hra.base.files import write_file
from hra.study.study import create_study

# With the PSA's own probabilities, and a frequency a year for the initiating event.
BASIC_EVENTS = {
    "IE-LOFW": (0.1, "Loss of main feedwater"),
    "AFW-START": (0.01, "Auxiliary feedwater does not start by itself"),
    "AFW-PUMP-A": (0.004, "Auxiliary feedwater pump A fails"),
    "AFW-PUMPS": (0.0001, "Both auxiliary feedwater pumps fail by a common cause"),
    "RELIEF-VALVES": (0.002, "A relief valve stays shut"),
    "HFE-1": (0.01, "Operator fails to restore auxiliary feedwater"),
    "FEED-AND-BLEED": (0.02, "Operator fails to start feed and bleed"),
    "HFE-2": (0.005, "Operator fails to switch to recirculation"),
    "RHR-XHE-XM-OPERATE": (0.002, "Operator fails to start residual heat removal"),
    "RHR-XHE-XM-OPERATE1": (0.0519, "The same, with low dependence on an earlier error"),
    "OEP-XHE-XL-NR": (0.05, "Offsite power is not recovered"),
    "GRID": (0.001, "The trip brings down the grid"),
    "DIESELS": (0.002, "Both diesel generators fail"),
    "M-1": (0.001, "Pump B is left isolated after its overhaul"),
}
FIGURES = {name: figure for name, (figure, _) in BASIC_EVENTS.items()}
_WAYS_TO_LOSE_FEEDWATER = (("AFW-START", "HFE-1"), ("AFW-PUMPS",), ("AFW-PUMP-A", "M-1"))
_WAYS_TO_LOSE_COOLING = ("FEED-AND-BLEED", "HFE-2", "RELIEF-VALVES")
CUT_SETS = [
    *(("IE-LOFW", *a, b) for a in _WAYS_TO_LOSE_FEEDWATER for b in _WAYS_TO_LOSE_COOLING),
    ("IE-LOFW", "AFW-PUMPS", "RHR-XHE-XM-OPERATE"),
    ("IE-LOFW", "AFW-START", "HFE-1", "RHR-XHE-XM-OPERATE"),
    ("IE-LOFW", "GRID", "DIESELS", "OEP-XHE-XL-NR"),
]
_RULE = (
    "if HFE-1 * RHR-XHE-XM-OPERATE then",
    " DeleteEvent = RHR-XHE-XM-OPERATE;",
    " AddEvent = RHR-XHE-XM-OPERATE1;",
    "endif",
)
_MARK = "Synthetic: it describes no real plant."


def write_psa(folder: Path) -> None:
    figures = (
        f"{name}, 1, , , 0, {figure}, 0, 0, 0, , , 0, {figure}, Y, RANDOM, CD, PLANT"
        for name, figure in FIGURES.items()
    )
    texts = (f"{name}, {text} (synthetic), PLANT" for name, (_, text) in BASIC_EVENTS.items())
    cut_sets = " +\n".join(map(" * ".join, CUT_SETS))
    files = {
        "PLANT.BEI": [f"* {_MARK}", "PLANT=", *figures],
        "PLANT.BED": [f"* {_MARK}", "PLANT=", *texts],
        "PLANT.FAY": ["PLANT=", f"| {_MARK}", *_RULE],
        "PLANT.ESC": [f"* {_MARK}", "PLANT, CD-SYNTHETIC,RANDOM/CD", "=", f"{cut_sets} .", "^EOS"],
        "PLANT.xml": _open_psa(),
    }
    for name, lines in files.items():
        write_file(folder / name, "\n".join([*lines, ""]).encode(), replace=True)
    with TemporaryDirectory() as scratch, create_study(Path(scratch, "psa.hra")) as study:
        study.failures.set("RHR-XHE-XM-OPERATE", action_stress="high: A synthetic reason")
        study.failures.export(folder / "PLANT.BEH", "PLANT")


def _open_psa() -> list[str]:
    products = (
        "<and>" + "".join(f'<basic-event name="{name}"/>' for name in cut_set) + "</and>"
        for cut_set in CUT_SETS
    )
    gates = {f"CUT-{number}": product for number, product in enumerate(products, 1)}
    top = "<or>" + "".join(f'<gate name="{name}"/>' for name in gates) + "</or>"
    return [
        f"<opsa-mef><!-- {_MARK} -->",
        '<define-fault-tree name="CORE-DAMAGE">',
        *(
            f'<define-gate name="{n}">{gate}</define-gate>'
            for n, gate in {"TOP": top, **gates}.items()
        ),
        "</define-fault-tree><model-data>",
        *(
            f'<define-basic-event name="{name}"><float value="{figure}"/></define-basic-event>'
            for name, figure in FIGURES.items()
        ),
        "</model-data></opsa-mef>",
    ]

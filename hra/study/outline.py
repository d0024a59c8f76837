"""The report's sections, and the analyst's own part of it."""

from collections.abc import Iterable, Mapping, Sequence

from hra.base.errors import HraError
from hra.base.names import choices, fold
from hra.store.about import SECTIONS, About

# No choice of sections hides what has moved, or what a reviewer should know.
ALWAYS = ("Summary", "Changes since sign-off", "Verification")
# It is printed only if it is named, or has a text.
ON_REQUEST = "Trends by year"
_RESERVED = (
    "Status",
    "Study",
    "Content hash",
    "Printed",
    "Frozen",
    "Prepared by",
    "Checked by",
    "Approved by",
)


def headings(about: About) -> list[str]:
    """Every section that there is. The analyst's own follow the scope."""
    added = [name for name in about.texts if name not in SECTIONS]
    return [*SECTIONS[:2], *added, *SECTIONS[2:]]


def printed(about: About) -> list[str]:
    usual = [name for name in headings(about) if name != ON_REQUEST or name in about.texts]
    chosen = [name for name in about.sections or usual if name in headings(about)]
    return list(dict.fromkeys([ALWAYS[0], *chosen, *ALWAYS]))


def described(
    about: About,
    title: str | None,
    summary: str | None,
    block: Mapping[str, str],
    texts: Mapping[str, str],
    sections: Sequence[str] | None,
) -> About:
    if title is not None and not title.strip():
        raise HraError("The title is empty. Give one.")
    for name in (*block, *texts):
        if not name.strip() or (name in block and fold(name) in map(fold, _RESERVED)):
            raise HraError(f"{name!r} cannot be set here. Choose another name.")
    known = {fold(name): name for name in headings(about)} | {"scope": SECTIONS[1]}
    named = {known.get(fold(name), name.strip()): text for name, text in texts.items()}
    about = about.model_copy(
        update={
            "title": about.title if title is None else title,
            "summary": about.summary if summary is None else summary,
            "block": {k: v.strip() for k, v in {**about.block, **block}.items() if v.strip()},
            "texts": {k: v.strip() for k, v in (about.texts | named).items() if v.strip()},
        }
    )
    if sections is None:
        old = {*known.values()} - {ON_REQUEST}
        new = [name for name in named if name in about.texts and name not in old]
        sections = [*about.sections, *new] if about.sections else ()
        sections = [name for name in sections if name in headings(about)]
    known |= {fold(name): name for name in headings(about)}
    for name in sections:
        if fold(name) not in known:
            raise HraError(f"There is no section {name}. {choices(name, headings(about))}")
    chosen = tuple(dict.fromkeys(known[fold(name)] for name in sections))
    return about.model_copy(update={"sections": chosen or None})


def read_named(lines: Iterable[str]) -> dict[str, str]:
    """Each as `Plant=Unit 2`."""
    texts = {}
    for line in filter(str.strip, lines):
        name, equals, text = line.partition("=")
        if not equals:
            raise HraError(f"{name} cannot be read. Write a name, =, and its text.")
        texts[name.strip()] = text
    return texts


def read_sections(text: str) -> list[str]:
    names = [name.strip() for name in text.replace("\n", ";").split(";") if name.strip()]
    return [] if names == ["all"] else names

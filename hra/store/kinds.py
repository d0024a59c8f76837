"""The documents that belong to no one feature."""

from hra.base.records import Record
from hra.store.store import THE_ONE as THE_ONE
from hra.store.store import Kind


class About(Record):
    """`rater` is whom a blind copy was made for. The rest is the analyst's part of the report:
    its title `block`, the `texts` under its headings, and which `sections` it has."""

    title: str
    summary: str = ""
    rater: str | None = None
    block: dict[str, str] = {}
    texts: dict[str, str] = {}
    sections: tuple[str, ...] | None = None


ABOUT = Kind("about", About, title="report's text")

"""The formats of a document. Each one's libraries are loaded only when it is written."""

from collections.abc import Callable
from pathlib import Path

from hra.base.errors import HraError
from hra.blocks.document import Document
from networks.engine.execute import Progress

DOCUMENTS = (".pdf", ".docx", ".html")


def renderer(path: Path) -> Callable[[Document, Progress | None], bytes]:
    match path.suffix.lower():
        case ".pdf":
            from hra.report.pdf import render_pdf

            return render_pdf
        case ".docx":
            from hra.report.word import render_word

            return render_word
        case ".html" | ".htm":
            from hra.report.html import render_html

            return render_html
    raise HraError(f"{path.name}: a report is written as {', '.join(DOCUMENTS)}. End its name so.")

"""XML with line numbers. No entity is ever expanded, and nothing outside the file is read."""

import re
from typing import Any, cast
from xml.etree.ElementTree import Element, ParseError, SubElement, TreeBuilder, indent, tostring
from xml.parsers.expat import ErrorString, errors

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from networks.formats.document import fault

_DEEPEST = 100
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CUT_SHORT = (
    errors.XML_ERROR_NO_ELEMENTS,
    errors.XML_ERROR_UNCLOSED_TOKEN,
    errors.XML_ERROR_PARTIAL_CHAR,
)


class Tag(Element):
    """Its name is in lower case, as are its attributes' names."""

    line = 0

    def all(self, path: str) -> list["Tag"]:
        return cast(list[Tag], self.findall(path))

    def words(self, path: str) -> list[str]:
        return self.content(path).split()

    def content(self, path: str = ".") -> str:
        matches = self.all(path)
        if len(matches) > 1:
            raise fault(matches[1].line, f"<{self.tag}> has a second <{path}>. Keep one.")
        return matches[0].text or "" if matches else ""

    def line_of(self, path: str) -> int:
        return next((child.line for child in self.all(path)), self.line)

    def require(self, attribute: str) -> str:
        if attribute not in self.attrib:
            raise fault(self.line, f"<{self.tag}> lacks its {attribute}. Add it.")
        return self.attrib[attribute]


class _Builder(TreeBuilder):
    def __init__(self) -> None:
        super().__init__(element_factory=Tag)
        self.expat: Any = None
        self._depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Tag:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise fault(self.expat.CurrentLineNumber, f"elements nest more than {_DEEPEST} deep.")
        lowered = {name.lower(): value for name, value in attributes.items()}
        element = cast(Tag, super().start(tag.rpartition("}")[2].lower(), lowered))
        element.line = self.expat.CurrentLineNumber
        return element

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag.rpartition("}")[2].lower())


def parse_xml(content: bytes | str) -> Tag:
    builder = _Builder()
    parser = DefusedXMLParser(target=builder)
    builder.expat = expat = parser.parser
    try:
        parser.feed(content)
        return cast(Tag, parser.close())
    except DefusedXmlException:
        raise fault(
            expat.CurrentLineNumber,
            "the file declares an XML entity, and those are never expanded. Write its text out.",
        ) from None
    except ParseError as error:
        cause = ErrorString(error.code)
        remedy = (
            "The file is cut short."
            if cause in _CUT_SHORT
            else "Correct it there. If it declares the wrong encoding, give --encoding."
        )
        raise fault(error.position[0], f"the XML is broken: {cause}. {remedy}") from None
    except (LookupError, ValueError) as error:
        if type(error) not in (LookupError, ValueError):
            raise
        raise fault(1, f"{error}. Name the file's encoding with --encoding.") from None


def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    element.text = text
    return element


def xml_text(root: Element) -> str:
    indent(root, "\t")
    body = _FORBIDDEN.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'

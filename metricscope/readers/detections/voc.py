"""Pascal VOC XML: one file for each image."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from metricscope.errors import InputError
from metricscope.readers.decoding import decoded
from metricscope.readers.detections.annotations import Annotations, Entry, Page, read_pages
from metricscope.readers.detections.geometry import confidence, number, stated_size
from metricscope.readers.detections.text import as_name, content_of
from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading

VOC = "Pascal VOC"


def read_voc(files: Files, reading: Reading) -> Annotations:
    return read_pages(VOC, files, _page, reading)


def _page(file: InputFile) -> Page:
    """Named after the file, since the `filename` inside is often left over from a copy."""
    root = xml_root(file, "annotation")
    place, entries = "size", []
    try:
        size = stated_size(file.name, _text(root, "size/width"), _text(root, "size/height"))
        for index, element in enumerate(root.iterfind("object"), 1):
            place = f"object {index}"
            entries.append(_entry(element))
    except ValueError as error:
        raise InputError(file.name, str(error), "Correct it, or export it again.", place) from error
    return Page(file.name, size, entries)


def xml_root(file: InputFile, tag: str) -> Element:
    content = content_of(file)
    try:
        try:
            root = ElementTree.fromstring(content)
        except (ParseError, LookupError, ValueError):
            # Editors change the encoding and leave the declaration as it was.
            root = ElementTree.fromstring(decoded(content, file.encoding).lstrip())
    except DefusedXmlException as error:
        cause = "declares XML entities, which are never read"
        raise InputError(file.name, cause, "Remove its DOCTYPE.") from error
    except (ParseError, ValueError) as error:
        fix = "Export it again; it may have been cut short."
        raise InputError(file.name, f"is not valid XML ({error})", fix) from error
    if root.tag != tag:
        cause = f"starts with <{root.tag:.40}>, not <{tag}>"
        raise InputError(file.name, cause, "Export it as Pascal VOC, CVAT or COCO.")
    return root


def _entry(element: Element) -> Entry:
    left, top, right, bottom = (
        number(_text(element, f"bndbox/{tag}"), tag) for tag in ("xmin", "ymin", "xmax", "ymax")
    )
    box = (min(left, right), min(top, bottom), abs(right - left), abs(bottom - top))
    return Entry(
        as_name(_text(element, "name"), "the name"),
        box,
        score=confidence(_text(element, "score") or _text(element, "confidence")),
        difficult=(_text(element, "difficult") or "").lower() in ("1", "true", "yes"),
    )


def _text(element: Element, path: str) -> str | None:
    return (element.findtext(path) or "").strip() or None

"""The text of a folder of Markdown, text, HTML and PDF files."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import webencodings
from bs4 import BeautifulSoup
from markdownify import MarkdownConverter
from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from ragtriage.base.characters import storable
from ragtriage.base.errors import UserError
from ragtriage.text.spans import has_words

MOST_FILES, MOST_FILE_BYTES, MOST_PAGES, MOST_CHARACTERS = 10_000, 50_000_000, 2_000, 10_000_000
_TEXT, _HTML, _PDF = (".md", ".markdown", ".txt"), (".html", ".htm"), ".pdf"
_NOT_CONTENT = ["title", "script", "style", "template", "noscript", "nav", "svg"]
_SPLIT_IT = "Give a part of the documents."

# It logs each flaw that it reads past, without the name of the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


@dataclass
class Corpus:
    """`texts` are by path within the folder. `unread` says of each other file, or part of one, why."""

    texts: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)


class _Unreadable(Exception):
    pass


def read_corpus(place: Path, encoding: str) -> Corpus:
    corpus, characters = Corpus(), 0
    for name, path in _files(place).items():
        try:
            text, blank_pages = _read(path, encoding)
        except _Unreadable as why:
            corpus.unread[name] = str(why)
            continue
        if blank_pages:
            corpus.unread[f"{name}, page {', '.join(map(str, blank_pages))}"] = "it has no text"
        if (characters := characters + len(text)) > MOST_CHARACTERS:
            raise UserError(f"{place} has over {MOST_CHARACTERS:,} characters of text. {_SPLIT_IT}")
        corpus.texts[name] = text
    if not corpus.texts:
        reasons = "".join(f" {name}: {why}." for name, why in list(corpus.unread.items())[:5])
        raise UserError(f"{place} has no Markdown, text, HTML or PDF that can be read.{reasons}")
    return corpus


def _files(place: Path) -> dict[str, Path]:
    if not place.exists():
        raise UserError(f"There is no folder or file {place}.")
    if not place.is_dir():
        return {storable(place.name): place}
    found = {}
    for path in _walk(place):
        found[storable(path.relative_to(place).as_posix())] = path
        if len(found) > MOST_FILES:
            raise UserError(f"{place} has over {MOST_FILES:,} files. {_SPLIT_IT}")
    return dict(sorted(found.items()))


def _walk(folder: Path) -> Iterator[Path]:
    """All but the hidden. A folder that is a link, or is closed to us, comes as itself."""
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
            yield from _walk(path)
        else:
            yield path


def _read(path: Path, encoding: str) -> tuple[str, list[int]]:
    """Its text, and the numbers of its pages that have none."""
    suffix, blank_pages = path.suffix.lower(), []
    if not path.is_file():
        raise _Unreadable("it is a link that is not followed, or cannot be opened")
    if suffix not in (*_TEXT, *_HTML, _PDF):
        raise _Unreadable("it is not Markdown, text, HTML or PDF")
    if path.stat().st_size > MOST_FILE_BYTES:
        raise UserError(f"{path} is over {MOST_FILE_BYTES // 10**6} MB. Split it, or move it out.")
    try:
        if suffix == _PDF:
            pages = _pages(path)
            blank_pages = [number for number, page in enumerate(pages, 1) if not has_words(page)]
            text = "\n\n".join(pages)
        else:
            text = _decoded(path.read_bytes(), encoding)
            text = _as_markdown(text) if suffix in _HTML else text
    except OSError as error:
        raise _Unreadable(f"it cannot be opened ({error.strerror})") from error
    if not has_words(text):
        raise _Unreadable("it has no text" + ": if it is a scan, run OCR on it" * (suffix == _PDF))
    return storable(text).replace("\r\n", "\n").replace("\r", "\n"), blank_pages


def _decoded(content: bytes, encoding: str) -> str:
    wrong = _Unreadable(
        f"it is not {encoding} text: save it as UTF-8, or name its encoding, as in "
        "dataset.encoding=windows-1252"
    )
    try:
        text: str = webencodings.decode(content, encoding, errors="strict")[0]
    except UnicodeDecodeError:
        raise wrong from None
    if "\0" in text:
        raise wrong
    return text


def _as_markdown(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for element in page(_NOT_CONTENT):
        element.extract()
    converter = MarkdownConverter(
        heading_style="atx",
        strip=["a", "img"],
        table_infer_header=True,
        escape_asterisks=False,
        escape_underscores=False,
    )
    try:
        return str(converter.convert_soup(page))
    except RecursionError:
        raise _Unreadable("its elements are nested too deeply") from None


def _pages(path: Path) -> list[str]:
    try:
        pages = PdfReader(path).pages
        if len(pages) <= MOST_PAGES:
            return [page.extract_text() for page in pages]
    except FileNotDecryptedError:
        raise _Unreadable("it needs a password: save a copy without one") from None
    except Exception as error:  # a damaged file can raise nearly anything inside pypdf
        raise _Unreadable(f"it cannot be read as a PDF ({str(error)[:100]})") from error
    raise UserError(f"{path} has over {MOST_PAGES:,} pages. Split it, or move it out.")

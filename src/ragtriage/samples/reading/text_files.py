"""A text file as a stream, packed with gzip or not."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import webencodings

from ragtriage.base.errors import UserError
from ragtriage.base.messages import Message, Setting, as_in
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.rows import BadRow, Layout

# A byte that is not of the encoding is read as one of these, so that it costs only its row.
UNDECODED = re.compile("[\udc80-\udcff]")


def not_in_the_encoding(layout: Layout) -> BadRow:
    return BadRow(
        Message(
            f"the text is not in the encoding {layout.encoding}. Save the file as UTF-8, or name its "
            "encoding",
            as_in("dataset.encoding", "windows-1252"),
        )
    )


@contextmanager
def opened(path: Path, layout: Layout) -> Iterator[TextIO]:
    """Its line ends are as they were written."""
    is_packed = path.suffix.lower() == ".gz"
    try:
        with gzip.open(path) if is_packed else path.open("rb") as stream:
            if is_packed and not layout.is_sampled:
                if stream.seek(limits.FILE_BYTES + 1) > limits.FILE_BYTES:
                    raise UserError(path, ", unpacked, ", limits.TOO_BIG)
                stream.seek(0)
            top, encoding = webencodings.decode(stream.read(200), layout.encoding)
            if "\0" in top[:100]:
                raise UserError(
                    f"{path.name} is not {layout.encoding} text. Save it as UTF-8, or set ",
                    Setting("dataset.encoding"),
                    ".",
                )
            stream.seek(0)
            text = io.TextIOWrapper(stream, encoding.codec_info.name, "surrogateescape", "")
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
    except (EOFError, zlib.error) as error:
        raise UserError(path, f" is not a whole gzip file: {error}.") from error
    except UnicodeDecodeError as error:
        raise UserError(not_in_the_encoding(layout).at(path.name)) from error

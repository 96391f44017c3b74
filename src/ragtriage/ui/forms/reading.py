"""How the file is read, and what that gives."""

from __future__ import annotations

from functools import partial
from itertools import cycle, zip_longest
from typing import Any

import polars as pl
import streamlit as st

from ragtriage.base.characters import visible
from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.config.settings import Dataset
from ragtriage.runs.reading_notes import what_was_left_out, what_was_read
from ragtriage.samples.reading.outline import layout_keys
from ragtriage.ui.forms.upload import Upload
from ragtriage.ui.wording import FOLDED, LABELS, MORE_COLUMNS, control, said

_ENCODINGS = (
    "utf-8 windows-1252 windows-1250 windows-1251 windows-1256 gbk shift_jis euc-kr".split()
)
_COLUMNS = [key for key in LABELS if key.startswith("dataset.columns.")]
_AUTOMATIC = "automatic"
_ITEMS_SHOWN = 5


def reading(file: Upload) -> dict[str, Any] | None:
    """The settings that were chosen, or None if the file cannot be read with them."""
    st.markdown(f"**{said(file.path.name)}**")
    chosen = _given(_layout(file))
    chosen |= _given(_columns(file, file.column_names(_dataset(chosen))))
    dataset = _dataset(chosen)
    with st.container():
        try:
            samples, source = file.load(file.path, dataset)
        except UserError as error:
            st.error(said(error))
            _as_written(file, dataset)
            return None
        for note in (*what_was_read(samples, source), *what_was_left_out(source)):
            st.caption(said(note))
        _first_items(samples)
    return chosen


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _dataset(chosen: dict[str, Any]) -> Dataset:
    return load_settings({"dataset": "file", **chosen}).dataset


def _layout(file: Upload) -> dict[str, Any]:
    ask = partial(control, of=file.id)
    controls = {
        "encoding": lambda key: ask(st.selectbox, key, _ENCODINGS),
        "sheet": lambda key: ask(
            st.selectbox, key, list(file.tops(_dataset({}))), None, placeholder=_AUTOMATIC
        ),
        "header_row": lambda key: ask(
            st.number_input, key, 1, 10_000, None, placeholder=_AUTOMATIC
        ),
        "rows": lambda key: ask(
            st.text_input, key, placeholder=_AUTOMATIC, help="Their names, with commas between."
        ),
        "skip_bad_rows": lambda key: ask(st.checkbox, key),
    }
    names, chosen = [*layout_keys(file.path), "skip_bad_rows"], {}
    for name, place in zip(names, st.columns(4, vertical_alignment="bottom"), strict=False):
        with place:
            chosen[f"dataset.{name}"] = controls[name](f"dataset.{name}")
    return chosen


def _columns(file: Upload, names: list[str]) -> dict[str, Any]:
    ask = partial(control, of=file.id)

    def column(place: Any, key: str) -> Any:
        if key == "dataset.columns.contexts":
            several = "One column that holds them all, or one column for each chunk."
            return ask(
                place.multiselect, key, names, placeholder=_AUTOMATIC, help=several, wrap=True
            )
        return ask(place.selectbox, key, names, None, placeholder=_AUTOMATIC)

    folded = [key for key in _COLUMNS if key in FOLDED[MORE_COLUMNS]]
    usual = [key for key in _COLUMNS if key not in folded]
    chosen = {key: column(place, key) for key, place in zip(usual, st.columns(4), strict=True)}
    with st.expander(MORE_COLUMNS):
        places = cycle(st.columns(4))
        chosen |= {key: column(next(places), key) for key in folded}
        chosen["dataset.ignore"] = ask(
            next(places).multiselect,
            "dataset.ignore",
            names,
            placeholder="none",
            accept_new_options=True,
        )
        chosen["dataset.sample"] = ask(
            next(places).number_input, "dataset.sample", 1, value=None, placeholder="all"
        )
    return chosen


def _first_items(samples: pl.DataFrame) -> None:
    filled = samples.select(column for column in samples if column.count())
    first = filled.drop("question_id", strict=False).head(_ITEMS_SHOWN)
    st.dataframe(first.with_columns(pl.selectors.by_dtype(pl.List(pl.String)).list.join(" ¶ ")))


def _as_written(file: Upload, dataset: Dataset) -> None:
    """So that the user can see which sheet and which row to choose."""
    tops = {title: rows for title, rows in file.tops(dataset).items() if any(rows)}
    if not tops or "header_row" not in layout_keys(file.path):
        return
    st.caption(
        "The file begins as below. If the names of the columns are not in its first row, give the "
        f"number of their row under “{LABELS['dataset.header_row']}”."
    )
    for tab, rows in zip(st.tabs(list(map(said, tops))), tops.values(), strict=True):
        columns = enumerate(zip_longest(*rows, fillvalue=""), 1)
        cells = pl.DataFrame({str(n): list(map(visible, column)) for n, column in columns})
        tab.dataframe(cells.with_row_index("Row", 1))

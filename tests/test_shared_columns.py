"""Columns that a field reads, and that stay the user's own too."""

import json
from datetime import UTC, datetime

import pytest

import ragtriage
from ragtriage.base.errors import UserError

TURNS = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]


def seen(items, overrides=None):
    samples = []

    @ragtriage.metric()
    def look(sample, scoring):
        samples.append(sample)
        return ragtriage.Score(1)

    return samples, ragtriage.evaluate(items, [look], overrides=overrides)


def test_each_is_read_and_stored_and_can_still_slice_the_report(tmp_path):
    given = {
        "history": json.dumps(TURNS),
        "conversation_id": 7,
        "answerable": "No",
        "reference_contexts": ["A passage."],
        "generation_prompt_tokens": 120,
        "generation_completion_tokens": 30,
        "generation_cost": 0.002,
        "generated_at": "2026-03-01T10:00:00+01:00",
        "trace_id": "abc",
    }
    _, run = seen([{"question": "Why?", **given}], {"report.slice_by": ["answerable"]})
    [sample], _ = seen(run.save(tmp_path) / "samples.parquet")
    assert (sample.history, sample.conversation_id) == (tuple(TURNS), "7")
    assert (sample.answerable, sample.reference_contexts) == (False, ("A passage.",))
    assert (sample.generation_prompt_tokens, sample.generation_cost) == (120, 0.002)
    assert sample.generated_at == datetime(2026, 3, 1, 9, tzinfo=UTC)
    assert sample.extra == given
    assert run.samples.select(*given).row(0, named=True) == given
    assert "\nNo," in (tmp_path / "tables/by_answerable.csv").read_text()


def test_a_runs_samples_can_be_edited_and_scored_again():
    _, run = seen([{"question": "Why?", "answerable": "no", "history": TURNS}])
    [sample], again = seen(run.samples.with_columns(answerable=True))
    assert (sample.answerable, sample.history) == (True, tuple(TURNS))
    assert again.samples.columns == run.samples.columns


def test_answerable_as_people_type_it(tmp_path):
    typed = {"TRUE": True, " no ": False, "1": True, "0.0": False, "Y": True, "": None}
    rows = "".join(f"Why {n}?,{cell}\n" for n, cell in enumerate(typed))
    (tmp_path / "in.csv").write_text(f"Question,Answerable\n{rows}")
    assert [sample.answerable for sample in seen(tmp_path / "in.csv")[0]] == list(typed.values())


@pytest.mark.parametrize("field", ["history", "answerable"])
def test_a_column_that_means_something_else_stays_the_users_own(field, caplog):
    items = [{"question": "Why?", field: "first visit"}]
    [sample], run = seen(items)
    assert getattr(sample, field) is None
    assert sample.extra[field] == run.samples[field][0] == "first visit"
    assert ("is not used as" in caplog.text) == (field == "answerable")
    with pytest.raises(UserError, match=f"dataset.columns.{field}: item"):
        seen(items, {f"dataset.columns.{field}": field})

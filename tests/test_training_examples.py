"""The rows that are derived from the written examples."""

from random import Random

import pytest

from training import written, written_claims, written_needs
from training.courses import teaches
from training.rows import MEETS, lines_of


def test_a_part_of_a_passage_meets_a_question_just_if_it_has_the_answering_sentence():
    line = {
        "sentences": ["The mill is red.", "Ada built the mill.", "The weir is low."],
        "questions": {"Who built the mill?": [1], "How tall is the weir?": []},
    }
    for seed in range(10):
        rows = list(written_needs._with_and_without("set", line, Random(seed)))
        assert len(rows) == 5
        for row in rows:
            answers = row.question.startswith("Who") and "Ada" in row.contexts[0]
            assert (row.labels == MEETS) == answers


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (written.LOGS, ["logs.jsonl", "logs-own-cases.jsonl"]),
        (written.FOREIGN_LOGS, ["foreign-logs.jsonl"]),
    ],
)
def test_each_error_of_a_log_is_marked_where_it_was_put(name, files):
    lines = [line for file in files for line in lines_of(written.EXAMPLES / file)]
    rows = [row for row in written_claims.claim_rows() if row.set == name and not row.is_good]
    errors = [(line["answer"], *error) for line in lines for error in line["errors"]]
    for row, (answer, right, wrong) in zip(rows, errors, strict=True):
        [(start, end)] = row.spans
        assert row.text[start:end] == wrong
        assert row.text[:start] + right + row.text[end:] == answer


def test_an_answer_meets_a_part_of_a_question_just_if_it_has_that_parts_reply():
    line = lines_of(written.EXAMPLES / "parts.jsonl")[0]
    rows = [row for row in written_needs.answer_rows() if row.group == line["question"]]
    assert len(rows) == 2 * len(line["parts"])
    for place, row in enumerate(rows):
        assert (line["parts"][place // 2]["reply"] in row.text) == (row.labels == MEETS)
    assert len({row.need for row in rows}) == len(line["parts"])


def test_a_message_to_a_help_desk_is_met_by_its_own_reply_and_not_by_another():
    desks = lines_of(written.EXAMPLES / "desks.jsonl")
    replies = {(asked["question"], asked["reply"]) for desk in desks for asked in desk["asked"]}
    rows = [row for row in written_needs.answer_rows() if row.set == "written_desks_answers"]
    assert {row.is_good for row in rows} == {True, False}
    assert all(((row.question, row.text) in replies) == row.is_good for row in rows)


def test_no_log_that_measures_the_judge_has_a_chunk_that_trains_it():
    readers = written_claims.claim_rows, written_claims.verdict_rows, written_needs.passage_rows
    trained_on = {chunk for rows in readers for row in rows() for chunk in row.contexts}
    files = (*written.LOGS_KEPT_APART, *written.HARD_KEPT_APART)
    lines = [line for file in files for line in lines_of(file)]
    kept_apart = {chunk for line in lines for chunk in line["contexts"]}
    assert kept_apart
    assert kept_apart.isdisjoint(trained_on)


def test_a_head_takes_its_share_of_the_english_rows_and_only_its_own_foreign_ones():
    def share(language, name):
        return sum(teaches(language, "meeting", name, str(group)) for group in range(400)) / 400

    assert (share("english", "clapnq"), share("english", "nomiracl")) == (1, 0)
    assert (share("multilingual", "nomiracl"), share("multilingual", written.LOGS)) == (1, 0)
    assert 0.3 < share("multilingual", "clapnq") < 0.45

import hashlib
import json
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import polars as pl
import pytest

from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.samples.benchmark.rewording import reworded
from ragtriage.samples.datasets import build_dataset
from ragtriage.samples.exports import write_exports
from tests.helpers import ROOT

STARTER = ROOT / "conf/dataset/starter.json"


def build(**dataset):
    overrides = {f"dataset.{key}": value for key, value in {"path": STARTER, **dataset}.items()}
    return build_dataset(load_settings({"dataset": "strategyqa", **overrides}))[0]


def test_each_question_has_five_distinct_variants():
    samples = build()
    assert samples.height == samples["id"].n_unique() == 100
    assert set(samples.group_by("question_id").agg(pl.n_unique("answer"))["answer"]) == {5}
    assert samples.row(0, named=True)["evidence_titles"] == ["Napoleon", "Eiffel Tower"]
    assert samples.filter(variant="unclear")["answer"].n_unique() > 5


def test_the_seed_fixes_the_wording_and_a_larger_set_extends_a_smaller():
    assert build(questions=3).equals(build().head(15))
    assert not build(seed=1)["answer"].equals(build()["answer"])


@pytest.mark.parametrize("reword", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_every_hallucination_has_the_error_that_it_names(seed, reword):
    rows = build(seed=seed, reword=reword).filter(variant="hallucinated").to_dicts()
    kinds = {"flipped_verdict", "swapped_name", "changed_number", "invented_fact"}
    assert {row["planted_error"] for row in rows} == kinds
    for row in rows:
        kept = sum((reworded(f) if reword else f) in row["answer"] for f in row["contexts"])
        edited = row["planted_error"] in ("swapped_name", "changed_number")
        assert kept == len(row["contexts"]) - edited
        says_yes = "yes" in row["answer"].lower().replace(",", " ").replace(".", " ").split()
        assert says_yes == (row["label"] != (row["planted_error"] == "flipped_verdict"))


def test_reworded_answers_copy_no_chunk_and_keep_every_number():
    plain, samples = build(), build(reword=True)
    assert samples["id", "question", "contexts"].equals(plain["id", "question", "contexts"])
    for row in samples.iter_rows(named=True):
        assert not any(fact in row["answer"] for fact in row["contexts"])
        if row["variant"] == "ideal":
            said, known = (
                re.findall(r"\d+", t) for t in (row["answer"], " ".join(row["contexts"]))
            )
            assert sorted(said) == sorted(known)


def test_facts_with_no_written_rewording_go_by_rules_and_are_counted(tmp_path, capsys):
    facts = {
        "The Tessel Dam was finished in 1962.": "In 1962, the Tessel Dam was finished.",
        "Oster is the capital of Velland.": "The capital of Velland is Oster.",
        "Floods usually last about 3 days.": "Floods generally last roughly 3 days.",
        "Oster is not a port.": "Oster is not a port.",
        'Its motto is "We do not yield".': 'Its motto is "We do not yield".',
    }
    entry = {"qid": "a", "question": "Is it old?", "answer": True, "facts": list(facts)}
    (path := tmp_path / "own.json").write_text(json.dumps([entry]))
    ideal = build(path=path, questions=1, reword=True)["answer"][0]
    assert " ".join(facts.values()) in ideal
    assert "Rules changed 3 of those, and 2 stay word for word" in capsys.readouterr().err


def test_one_question_with_untidy_facts(tmp_path):
    entry = {"qid": 7, "question": "Is ice cold?", "answer": True, "facts": [" ice  is frozen", ""]}
    (path := tmp_path / "one.json").write_text(json.dumps([entry]), encoding="utf-8-sig")
    samples = build(path=path, questions=None)
    assert samples["contexts"].to_list() == [["ice is frozen."]] * 5
    assert "frozen" not in samples.filter(variant="off_topic")["answer"].item()
    with pytest.raises(UserError, match=r"is 20, but one\.json has 1"):
        build(path=path)


def test_a_file_in_another_format_is_refused_by_question_and_field(tmp_path):
    (path := tmp_path / "bad.json").write_text('[{"qid": "a", "question": "Is it?", "facts": []}]')
    with pytest.raises(UserError, match="question 1, answer"):
        build(path=path)


def test_the_download_is_checked_and_kept(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=STARTER.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        remote = {
            "path": "conf/dataset/strategyqa.yaml",
            "url": f"http://127.0.0.1:{site.server_port}/starter.json",
        }
        right = hashlib.sha256(STARTER.read_bytes()).hexdigest()
        with pytest.raises(UserError, match=f"has the checksum {right}"):
            build(**remote)
        assert build(**remote, sha256=right).height == 100
        site.shutdown()
    assert build(**remote, sha256=right).height == 100
    with pytest.raises(UserError, match=r"Cannot download .* set dataset\.path"):
        build(**remote)


def test_both_exports_hold_every_item(tmp_path):
    samples = build(questions=2)
    write_exports(samples, tmp_path / "items.jsonl", tmp_path / "ragas.json")
    ragas = json.loads((tmp_path / "ragas.json").read_text())
    assert [row["response"] for row in ragas] == samples["answer"].to_list()
    assert ragas[0]["retrieved_contexts"] == samples["contexts"][0].to_list()
    assert pl.read_ndjson(tmp_path / "items.jsonl")["qid"].equals(samples["qid"])

import json
from pathlib import Path

import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from ragtriage.config.sweeping import combinations, parse_choices
from tests import scripted

SYSTEM = """
from pathlib import Path

def answer(question, top_k=1, style="plain"):
    with Path("asked.txt").open("a") as log:
        log.write(f"{top_k} {style} {question}\\n")
    if Path("down").exists() and style == "wrong" and question.endswith("7?"):
        raise RuntimeError("down")
    fact = f"Shelf {question.split()[-1][:-1]} holds maps."
    said = fact if style == "plain" else "Purple elephants dance nightly."
    return {"answer": said, "contexts": [fact, "Walnuts ripen."][:top_k], "cost": 0.01 * top_k}
"""


@pytest.fixture
def sweep(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    module = f"bot_{tmp_path.name}"
    Path(f"{module}.py").write_text(SYSTEM)
    rows = ({"question": f"What holds maps: shelf {n}?"} for n in range(14))
    Path("golden.jsonl").write_text("\n".join(map(json.dumps, rows)))
    system = ["generator=python", f"generator.function={module}.py:answer"]
    fixed = ["--out", "out", "--metrics", "strict_faithfulness", *system, *server.arguments()]
    return lambda *words: dispatch(["sweep", "golden.jsonl", *fixed, *words])


def asked():
    return Path("asked.txt").read_text().splitlines() if Path("asked.txt").exists() else []


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("k=1,2,2", [1, 2]),
        ("k=range(1,6,2)", [1, 3, 5]),
        ("+k=null,0.5,true", [None, 0.5, True]),
        ("k='a, b',c", ["a, b", "c"]),
        ("k=[a,'b c'],[d]", [["a", "b c"], ["d"]]),
        ("k=café, thé,3", ["café", "thé", 3]),
        ("k=one", None),
        ("k='a,b'", None),
        ("k=[é,b]", None),
        ("rules.kind=Is warm, and brief.", None),
        ("rules.kind='Is warm.','Is brief.'", ["Is warm.", "Is brief."]),
    ],
)
def test_lists_are_read_as_hydra_reads_them(word, values):
    assert list(parse_choices([word]).values()) == ([] if values is None else [values])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["k=range(0,1000000000)"], "more than 200 combinations"),
        (["a=range(15)", "b=range(15)"], "more than 200 combinations"),
        (["k=interval(0,1)"], "list the values"),
        (["k=range(3,1)"], "holds no value"),
        (["k=range(a,b)"], "write a range"),
    ],
)
def test_a_list_that_cannot_be_swept_is_refused(words, said):
    with pytest.raises(UserError, match=said):
        parse_choices(words)


def test_every_combination_has_a_folder_of_its_own_that_says_what_differs():
    names = list(
        combinations({"generator.top_k": [2], "judge.model": ["a"], "generator.model": [1]})
    )
    assert names == ["top_k=2+judge.model=a+generator.model=1"]
    awkward = ["../up", "a/b", "a b", "A_B", "", "長" * 200, "x" * 99 + "長" * 200]
    names = list(combinations({"generator.params.p": awkward}))
    assert len({name.casefold() for name in names}) == len(awkward)
    assert all(Path(name).name == name and len(name.encode()) < 120 for name in names)


def test_a_sweep_leads_to_the_best_configuration(sweep, server, capsys):
    assert sweep("generator.top_k=1,2", "generator.params.style=plain,wrong") == 0
    assert "Next: ragtriage compare out\n" in capsys.readouterr().out
    assert len(asked()) == len(set(asked())) == 4 * 14
    assert dispatch(["compare", "out", "--out", "best"]) == 0
    said = capsys.readouterr().out
    assert "C is tied with A (top_k=1, style=plain)" in said
    assert "A (top_k=1, style=plain) costs least, at 0.01 an answer" in said
    found = ragtriage.compare(*sorted(Path("out").glob("top_k*")))
    assert found.settings.columns == ["run", "name", "generator.top_k", "generator.params.style"]
    assert found.runs["standing"].to_list() == ["best", "tied", "worse", "worse"]
    assert found.runs["cost"].to_list() == pytest.approx([0.01, 0.02, 0.01, 0.02])
    for name in ("figures/quality_against_cost.pdf", "tables/ranking.tex", "tables/means.csv"):
        assert Path("best", name).exists()


def test_judges_share_answers_and_a_wider_sweep_pays_only_for_what_is_new(sweep, server, capsys):
    sweep("judge.temperature=0,1")
    assert "compare out --judges" in capsys.readouterr().out
    assert (len(asked()), len(server.requests)) == (14, 28)
    sweep("judge.temperature=0,1,2", "--dry-run")
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()] == [
        *("answers:", "done", "done", "do")
    ]
    sweep("judge.temperature=0,1,2")
    assert (len(asked()), len(server.requests)) == (14, 42)
    # The same answers from another configuration are found in the judge's cache.
    sweep("generator.version=a,b", "judge.temperature=0")
    assert (len(asked()), len(server.requests)) == (42, 42)
    assert "also holds 3 runs of an earlier sweep" in capsys.readouterr().out


def test_it_goes_on_after_a_stop_and_retries_only_what_failed(sweep, server):
    Path("down").touch()
    refusal = scripted.error(401, "Incorrect API key", code="invalid_api_key")
    server.script = lambda request: refusal if "elephants" in request.user else None
    with pytest.raises(UserError):
        sweep("generator.params.style=plain,wrong")
    server.script, before = lambda request: None, len(asked())
    assert sweep("generator.params.style=plain,wrong") == 1
    Path("down").unlink()
    assert sweep("generator.params.style=plain,wrong") == 0
    assert asked()[before:] == ["1 wrong What holds maps: shelf 7?"] * 2
    assert ragtriage.load_run("out/style=wrong").samples["answer"].count() == 14


def test_an_edit_of_the_system_is_frozen_anew(sweep, tmp_path):
    sweep()
    [code] = tmp_path.glob("bot_*.py")
    code.write_text(SYSTEM + "\n# edited\n")
    sweep()
    assert len(asked()) == 28


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["generator.top_k=1,0"], "generator.top_k"),
        (["generator.topk=1,2"], "Did you mean generator.top_k"),
        (["scoring.tau=0.5,7"], "scoring.tau"),
        (["--metrics", "faithfulnes"], "faithfulnes"),
    ],
)
def test_a_bad_combination_is_refused_before_anything_is_paid(sweep, server, words, said):
    with pytest.raises(UserError, match=said):
        sweep(*words)
    assert not asked() and not server.requests


def test_questions_with_no_system_are_refused(sweep):
    with pytest.raises(UserError, match="no system is named"):
        dispatch(["sweep", "golden.jsonl", "scoring.tau=0.5,0.6"])

"""Runs the manual's `sh` and `python` blocks. A `bash` block needs a key, a server or an install."""

import re
import shlex
import shutil
import sys

import polars as pl
import pytest
import yaml

from tests.helpers import ROOT, shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_of(page):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    for language, code in blocks:
        if language == "python":
            yield [sys.executable, "-c", code]
        else:
            yield from code.replace("\\\n", "").splitlines()


def run(commands, folder):
    """Returns what the commands print. A command may say that it "# exits with 1"."""
    shutil.copytree(ROOT / "examples", folder / "examples", dirs_exist_ok=True)
    printed = ""
    for command in commands:
        done = shell(command, folder, check=False)
        assert done.returncode == ("# exits with 1" in command), done.stdout
        printed += done.stdout
    return printed


def follow(page, folder):
    return run(commands_of(page), folder)


def test_the_tutorial_goes_from_documents_to_a_gate_in_ci(tmp_path, server, monkeypatch):
    """The scripted server writes the questions and judges the sweep. The local judge does the rest."""
    generate, sweep, compare, *gating = commands_of("docs/tutorial.md")
    scripted = shlex.join(server.arguments())
    printed = run([f"{generate} {scripted}", f"{sweep} {scripted}", compare], tmp_path)
    assert re.search(r"^\w has the (best|highest) pass rate of 4 runs", printed, re.M)
    assert (tmp_path / "sweep/top_k=3+sentences=2/report.html").exists()
    means = pl.read_csv(tmp_path / "choice/tables/means.csv").filter(metric="recall_at_k")
    assert means["mean"][2] >= means["mean"][0] > 0  # three chunks find what one does
    assert (tmp_path / "choice/figures/quality_against_cost.png").exists()

    printed = run(gating, tmp_path)
    causes = dict(pl.read_parquet(tmp_path / "runs/a/diagnoses.parquet")["id", "cause"].iter_rows())
    assert (causes["q01"], causes["q16"]) == ("ok", "retrieval_miss")
    assert causes["q15"] in ("incomplete", "missing_keyword")  # it answers one of two parts
    assert "Wrote baseline.json: 16 items, from 2 runs." in printed
    assert re.findall(r"gate: (\w+)", printed) == ["passed", "failed", "passed"]
    assert re.search(r"B is worse on .*recall_at_k", printed)
    assert "The cause that grew most is retrieval_miss" in printed

    [job] = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S)
    steps = [step.get("run", "") for step in yaml.safe_load(job)["jobs"]["rag"]["steps"]]
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    run([step for step in steps if step.startswith("ragtriage")], tmp_path)
    assert "gate: passed" in summary.read_text()
    assert (tmp_path / "run/report.html").exists()


def test_a_users_own_metric_and_judge(tmp_path):
    printed = follow("docs/architecture.md", tmp_path)
    assert "brevity 1.0" in printed
    assert "[('clarity', 'ok'), ('strict_faithfulness', 'not_applicable')]" in printed


def test_the_readme_and_the_audit(tmp_path):
    printed = " ".join(follow("README.md", tmp_path / "readme").split())
    readme = (ROOT / "README.md").read_text()
    [table] = re.findall(r"^```text\n(.*?)^```", readme, re.M | re.S)
    shown = [*table.splitlines(), *re.findall(r"^print.*\n# (.*)", readme, re.M)]
    assert not [line for line in shown if " ".join(line.split()) not in printed]
    assert "Swapped name" in follow("docs/judges.md", tmp_path / "judges")


def anchors_of(page):
    """The names that GitHub gives to the page's headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert not broken


def test_a_dry_run_says_how_the_example_is_read(tmp_path):
    assert "Read 12 items from logged.jsonl" in follow("docs/importing.md", tmp_path)


def test_the_chatbot_example(tmp_path):
    follow("docs/chatbots.md", tmp_path)
    diagnoses = pl.read_parquet(tmp_path / "runs/chatbot/diagnoses.parquet")
    failed = dict(diagnoses.filter(pl.col("outcome") != "pass")["id", "cause"].iter_rows())
    assert failed.keys() == {"plans-2", "plans-3", "cancel-2"}
    assert (failed["plans-2"], failed["cancel-2"]) == ("miscited", "unsupported")
    played = pl.read_parquet(tmp_path / "played.parquet")
    assert played["history"][1][1]["content"] == played["answer"][0]

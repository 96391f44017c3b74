"""Runs the manual's `sh` and `python` blocks. A `bash` block needs a key, a server or an install."""

import re
import shlex
import shutil
import sys

import polars as pl
import pytest

from tests.helpers import ROOT, shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def follow(page, folder):
    """Returns what the page's commands print. A command may say that it "# exits with 1"."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    printed = ""
    for language, code in re.findall(
        r"^```(sh|python)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S
    ):
        for command in (
            [[sys.executable, "-c", code]]
            if language == "python"
            else code.replace("\\\n", "").splitlines()
        ):
            done = shell(command, folder, check=False)
            assert done.returncode == ("# exits with 1" in command), done.stdout
            printed += done.stdout
    return printed


def test_the_example_goes_from_questions_to_a_diagnosis(tmp_path):
    follow("docs/your-data.md", tmp_path)
    causes = dict(
        pl.read_parquet(tmp_path / "runs/library/diagnoses.parquet")
        .select("id", "cause")
        .iter_rows()
    )
    assert (causes["q01"], causes["q16"]) == ("ok", "retrieval_miss")
    assert causes["q15"] in ("incomplete", "missing_keyword")  # it answers one of two parts


def test_a_harmless_change_passes_the_gate_and_a_broken_retriever_fails_it(tmp_path):
    printed = follow("docs/gating.md", tmp_path)
    assert re.findall(r"gate: (\w+)", printed) == ["passed", "failed", "passed"]
    assert re.search(r"B is worse on .*recall_at_k", printed)
    assert "The cause that grew most is retrieval_miss" in printed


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert not [link for link in links if not (page.parent / link).exists()]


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


def test_three_commands_go_from_documents_to_a_chosen_configuration(tmp_path, server):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    page = (ROOT / "docs/choosing.md").read_text()
    [block] = re.findall(r"^```bash\n(ragtriage generate .*?)^```", page, re.M | re.S)
    generate, sweep, compare = block.replace("\\\n", "").splitlines()
    for command in (generate, sweep):
        shell(f"{command} {shlex.join(server.arguments())}", tmp_path)
    assert re.search(
        r"^\w has the (best|highest) pass rate of 4 runs", shell(compare, tmp_path).stdout
    )
    means = pl.read_csv(tmp_path / "choice/tables/means.csv").filter(metric="recall_at_k")
    assert means["mean"][2] >= means["mean"][0] > 0  # three chunks find what one does
    assert (tmp_path / "choice/figures/quality_against_cost.png").exists()

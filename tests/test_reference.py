import shutil

import pytest

from scripts.reference import page
from tests.helpers import ROOT


def test_the_reference_is_up_to_date():
    written = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert written == page(), "docs/reference.md is out of date: run `make docs`."


def test_a_new_setting_must_be_described(tmp_path):
    conf = shutil.copytree(ROOT / "conf", tmp_path / "conf")
    preset = conf / "judge/local.yaml"
    before = preset.read_text()
    preset.write_text(before + "patience: 3\n")
    with pytest.raises(SystemExit, match=r"comment above judge\.patience"):
        page(conf)
    preset.write_text(before + "# How long\n# to wait.\npatience: 3\n")
    assert "| `judge.patience` | `3` | How long to wait. |" in page(conf)

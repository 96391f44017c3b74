"""init and ui."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from argparse import Namespace
from pathlib import Path

import yaml

from ragtriage.base.errors import UserError, require_extra
from ragtriage.base.files import write_text
from ragtriage.config.composing import load_settings, shipped
from ragtriage.runs import label_store

_STREAMLIT = {
    "server.address": "127.0.0.1",
    "server.showEmailPrompt": "false",
    "server.fileWatcherType": "none",
    "server.maxUploadSize": "1024",
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "minimal",
    "runner.magicEnabled": "false",
    "client.showErrorLinks": "false",
    "theme.light.primaryColor": "#0072b2",
    "theme.dark.primaryColor": "#1f83c4",
}


def init(arguments: Namespace) -> None:
    [folder] = arguments.paths
    files = _project_files()
    # The user may have these two already, and theirs will do.
    labels = {label_store.FILE_NAME: "", ".gitattributes": f"{label_store.FILE_NAME} merge=union\n"}
    files |= {name: text for name, text in labels.items() if not (folder / name).is_file()}
    if taken := [name for name in files if (folder / name).exists()]:
        raise UserError(
            f"{folder / taken[0]} exists, and init replaces nothing. Choose another folder."
        )
    if not shutil.which("git"):
        raise UserError("DVC needs git. Install it, and run this again.")
    for name, text in files.items():
        write_text(folder / name, text)
    if subprocess.run(["git", "rev-parse"], cwd=folder, capture_output=True).returncode:
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    print(
        f"Made a DVC project. With this Python environment active: cd {shlex.quote(str(folder))} "
        "&& dvc repro\nCommit it before `dvc exp run`."
    )


def ui(arguments: Namespace) -> None:
    require_extra("streamlit", "ui", "The app")
    app = Path(__file__).parents[1] / "ui" / "app.py"
    options = [
        f"--{name}={value}" for name, value in {**_STREAMLIT, "server.port": arguments.port}.items()
    ]
    from streamlit.web.cli import main

    main(["run", str(app), *options, "--", str(arguments.runs)], standalone_mode=False)
    os._exit(0)  # an ordinary exit would wait for a run's requests, and go on sending them


def _project_files() -> dict[str, str]:
    root = shipped(".")
    copied = [
        *root.glob("conf/**/*.*"),
        *root.glob("stages/**/*.py"),
        root / "stages/watched/README.md",
        *root.glob(".dvc/config"),
        root / ".dvcignore",
    ]
    stages = shipped("dvc.yaml").read_text(encoding="utf-8").splitlines(keepends=True)
    return {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in copied
    } | {
        # The library is installed, not in the project, so DVC cannot watch its source.
        "dvc.yaml": "".join(line for line in stages if "- src/" not in line),
        "params.yaml": yaml.safe_dump(load_settings().as_written(), sort_keys=False),
        ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    }

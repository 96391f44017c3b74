PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1
export HF_HUB_DISABLE_TELEMETRY := 1

.PHONY: run test install

run: install
	@# A downloaded zip has no repository, and DVC needs one.
	@test -e .git || git init --quiet
	"$(BIN)/dvc" repro
	@echo "The report is in:"
	@cat data/latest_report.txt

test: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/pytest" -n 2 --dist loadgroup

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --constraint constraints.txt --editable ".[local,dev]"
	@touch $@

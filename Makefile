PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1
export HF_HUB_DISABLE_TELEMETRY := 1
export RAGAS_DO_NOT_TRACK := true
# Many containers set this. The tests start Python hundreds of times, and would compile anew in each.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-llama bench docs

run: .venv/has-local
	@# A downloaded zip has no repository, and DVC needs one.
	@test -e .git || git init --quiet
	"$(BIN)/dvc" repro
	@echo "The report is in:"
	@cat data/latest_report.txt

test: .venv/has-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	"$(BIN)/pytest" -n 2 --dist loadgroup --ignore tests/slow

# The manual's examples, the app, Dask, DVC's experiments, crashes, the simulation, and clean installs.
test-slow: .venv/has-dev
	"$(BIN)/pytest" -n 2 --dist loadgroup tests/slow

# LLAMA_SIZE=1.7B is the full check, and can take over a quarter of an hour on two cores.
test-llama: .venv/has-dev
	scripts/llama-setup.sh $(LLAMA_SIZE)
	"$(BIN)/pytest" -s tests/llama_server.py

# With DATA=folder, ragtruth_qa.jsonl from that folder is run too.
bench: .venv/has-dev
	"$(BIN)/python" -m benchmarks.versus_ragas $(DATA)
	"$(BIN)/python" -m benchmarks.limits
	"$(BIN)/python" -m benchmarks.growth 10000
	"$(BIN)/python" -m benchmarks.loading

# Writes docs/reference.md again, after a change to a flag or to conf/.
docs: .venv/has-dev
	"$(BIN)/python" scripts/reference.py

.venv/has-%: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet $(if $(filter dev,$*),--no-compile) --constraint constraints.txt --editable ".[$*]"
	@touch $@

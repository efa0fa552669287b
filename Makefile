# Each target makes the environment that it needs. ARGS is passed on to its command.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BIOME := npx --yes @biomejs/biome@2.6.11

INSTALLER ?= pip
INSTALL_pip := $(BIN)/python -m pip install --disable-pip-version-check --quiet
INSTALL_uv := $(INSTALL_pip) uv && $(BIN)/uv pip install --system-certs --quiet --python $(BIN)/python

.PHONY: run dev test check bench

run: $(VENV)/.run
	$(BIN)/metricscope $(ARGS)

dev: $(VENV)/.dev

# The workers fill the cores already, and in the folders' order the long browser tests come first.
test: export OPENBLAS_NUM_THREADS = 1
test: $(VENV)/.dev
	$(BIN)/pytest -rs -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

check: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) lint --error-on-warnings --no-errors-on-unmatched

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Metricscope needs Python 3.11 or later: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt
	@touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(INSTALL_$(INSTALLER)) -e '.[$*]'
	@touch $@ $(VENV)/.run

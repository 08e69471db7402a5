PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo console test lint manual

demo: $(VENV)/installed
	$(BIN)/marki run alphabet

console: $(VENV)/installed
	$(BIN)/marki console

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

manual: $(VENV)/installed
	$(BIN)/python docs/settings.py

$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'marki needs Python 3.11 or \
	newer, not %d.%d. Name one, as in: make demo PYTHON=python3.12' % sys.version_info[:2])"
	$(PYTHON) -m venv $(if $(wildcard $@),,$(if $(wildcard $(VENV)/pyvenv.cfg),--clear)) $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock

.PHONY: demo test docs lock chromium

demo: .venv/installed
	@$(BIN)/colligate demo -o demo-model

test: .venv/installed-dev chromium
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

docs: .venv/installed-dev
	$(BIN)/python docs/reference.py

# The report is tested in Chromium. Where that cannot be installed, those tests say so and are skipped.
chromium:
	@command -v chromium >/dev/null || [ "$$(id -u)" != 0 ] || ! command -v apt-get >/dev/null || \
		(apt-get update -qq && apt-get install -qq --no-install-recommends chromium) >/dev/null

# Record the versions now in .venv, without local labels such as +cpu.
lock:
	echo "# The tested versions. Written by 'make lock'." > requirements.lock
	$(BIN)/python -m pip freeze --exclude colligate | sed 's/+.*//' >> requirements.lock

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/installed

$(BIN)/python:
	$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Set PYTHON to Python 3.11 or later.')"
	$(PYTHON) -m venv .venv

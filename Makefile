# Each target makes the environment that it needs, in .venv, from the versions pinned in requirements.lock.
PYTHON ?= python3
BIN := .venv/bin
PINS := pyproject.toml requirements.lock

.PHONY: run test check dev lock

run: .venv/for-running
	$(BIN)/passeur serve $(OPTIONS)

test: dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile $(OPTIONS)

check: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

dev: .venv/for-developing

# Keeps the present pins; OPTIONS=--upgrade moves them. PyTorch pins its own CUDA libraries, where it has any.
lock: dev
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version=3.11 --no-annotate --no-header \
		--quiet --output-file=requirements.lock $(OPTIONS)
	grep -Ev '^(nvidia-|cuda-|triton=)' requirements.lock > .venv/pins && mv .venv/pins requirements.lock

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/for-running: $(PINS) | $(BIN)/pip
	$(BIN)/pip install --constraint requirements.lock --editable .
	touch $@

.venv/for-developing: $(PINS) | $(BIN)/pip
	$(BIN)/pip install --constraint requirements.lock --editable '.[dev]'
	touch $@ .venv/for-running

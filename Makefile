# Each target first builds .venv, if it is absent or pyproject.toml has changed.
PYTHON ?= python3
BIN := .venv/bin
DATA ?= data

.PHONY: run test test-lowest lint reports

run: .venv/installed
	$(BIN)/boundkit rate --n 1000 --sigma 0.1

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

# The oldest version that pyproject.toml allows of each library, in a .venv-lowest made anew.
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct \
		-e . -r pyproject.toml --extra dev
	.venv-lowest/bin/pytest -n auto --dist loadfile $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# DATA is a folder with a3a.bz2, madelon.bz2 and usps.bz2; see docs/experiment.md.
reports: .venv/installed-dev
	$(BIN)/boundkit rate --n 1000 --sigma 0.1 --lower --plot docs/rate.svg
	$(BIN)/python verify/pepit_check.py verify/pepit.json
	$(BIN)/boundkit verify verify/report.toml --out reports/verify
	$(BIN)/boundkit experiment --data $(DATA)/a3a.bz2 $(DATA)/madelon.bz2 $(DATA)/usps.bz2 \
		--positive 1,2,3,4,5 --extra-repeats 10 --out reports/experiment

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@ .venv/installed

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test expected lint rule-table soak

demo: $(VENV)/.base
	$(BIN)/python benchmarks/demo.py

test: $(VENV)/.dev
	$(BIN)/pytest -q -n 2

expected: $(VENV)/.dev
	RENEW_EXPECTED=1 $(BIN)/pytest -q tests/rules/test_expected.py tests/bufferize/test_expected.py

# For example: make soak SOAK="--count 2000 --seed 7 --jobs 4"
soak: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m generated.soak $(SOAK)

# mypy and import-linter do not follow package-dir, so they see the installed layout as a tree of links.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -rs "$(CURDIR)/egraph_ir" build/typed/
	cp -rs "$(CURDIR)/rules" "$(CURDIR)/extract" build/typed/egraph_ir/
	cd build/typed && PYTHONPATH=../../tests "$(abspath $(BIN))/lint-imports" ../../pyproject.toml --no-cache --no-logo
	cd build/typed && "$(abspath $(BIN))/mypy" --config-file ../../pyproject.toml --cache-dir ../mypy egraph_ir

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.base

rule-table: $(VENV)/.base
	$(BIN)/egraph-ir rules --markdown > docs/rule-table.md

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SCRIPTS := tools/skill-evals/scripts
EVALS := tools/skill-evals/evals

.PHONY: demo test lint audit format docs docs-update

# These small models really do fail cases, so here exit status 1 is the expected one.
demo: $(VENV)/.installed
	$(BIN)/skill-eval $(EVALS)/issue-triage/step-1-classify \
	  --model smollm2-360m --model smollm2-1.7b --replay tools/skill-evals/recordings \
	  --html .skill-eval/demo.html || test $$? -eq 1
	@echo "Open .skill-eval/demo.html to see every prompt, reply and check."

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

audit: $(VENV)/.installed
	$(BIN)/skill-eval lint --strict skills $(EVALS)
	$(BIN)/skill-eval mutate $(EVALS)
	$(BIN)/skill-eval freeze --check $(EVALS)/thread-summary

format: $(VENV)/.installed-dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

docs: $(VENV)/.installed-dev
	$(BIN)/python $(SCRIPTS)/site_pages.py
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict
	@echo "Open .site/html/index.html"

docs-update: $(VENV)/.installed
	$(BIN)/python $(SCRIPTS)/generate_docs.py
	$(BIN)/python $(SCRIPTS)/site_pages.py --update

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SCRIPTS := tools/skill-evals/scripts
BENCHMARKS := tools/skill-evals/benchmarks
PEERS := .venv-peers
EVALS := tools/skill-evals/evals

.PHONY: demo test test-clients capture-streams lint audit format docs docs-update bench wheel-test

# These small models really do fail cases, so here exit status 1 is the expected one.
demo: $(VENV)/.installed-serve
	rm -f .skill-eval/demo.html
	$(BIN)/skill-eval $(EVALS)/issue-triage/step-1-classify \
	  --model smollm2-360m --model smollm2-1.7b --replay tools/skill-evals/recordings \
	  --html .skill-eval/demo.html || test $$? -eq 1
	@test -s .skill-eval/demo.html
	@echo "Open .skill-eval/demo.html to see every prompt, reply and check."
	@echo "Or open the workbench, with this run and our suites: $(BIN)/skill-eval serve"

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto

test-clients: $(VENV)/.installed-dev
	bash $(SCRIPTS)/test_clients.sh

capture-streams: $(VENV)/.installed-dev
	bash $(SCRIPTS)/test_clients.sh -o python_files=capture_streams.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

audit: $(VENV)/.installed
	$(BIN)/skill-eval lint --strict --notes skills $(EVALS)
	$(BIN)/skill-eval mutate $(EVALS)
	$(BIN)/skill-eval freeze --check $(EVALS)/thread-summary

format: $(VENV)/.installed-dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

docs: $(VENV)/.installed-dev
	$(BIN)/python $(SCRIPTS)/site_pages.py
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict
	@echo "To read it, with search: $(BIN)/mkdocs serve"

docs-update: $(VENV)/.installed
	$(BIN)/python $(SCRIPTS)/generate_docs.py
	$(BIN)/python $(SCRIPTS)/site_pages.py --update

bench: $(VENV)/.installed-dev $(PEERS)/.installed
	$(BIN)/python $(BENCHMARKS)/stub_call.py
	$(BIN)/python $(BENCHMARKS)/pages.py
	$(BIN)/python $(BENCHMARKS)/speed.py $(PEERS)/bin/python

wheel-test:
	PYTHON=$(PYTHON) bash $(SCRIPTS)/try_installed.sh

$(PEERS)/.installed: $(BENCHMARKS)/contenders/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement $<
	touch $@

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-serve: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable '.[serve]'
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

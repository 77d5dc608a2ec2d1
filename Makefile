PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SCRIPTS := tools/skill-evals/scripts
BENCHMARKS := tools/skill-evals/benchmarks
PEERS := .venv-peers
EVALS := tools/skill-evals/evals

.PHONY: bytecode demo test test-clients capture-streams lint audit format docs docs-update bench bench-speed bench-agents wheel-test

demo: $(VENV)/.installed-serve
	@$(BIN)/python $(SCRIPTS)/demo.py
	@echo "Or open the workbench on these runs: cd .skill-eval/demo && ../../$(BIN)/skill-eval serve"

# Tests start the command thousands of times, and where Python keeps no bytecode each would compile it.
bytecode: $(VENV)/.installed
	@$(BIN)/python -m compileall -q tools/skill-evals/src

test: $(VENV)/.installed-dev bytecode
	$(BIN)/python -m pytest -n auto

test-clients: $(VENV)/.installed-dev bytecode
	bash $(SCRIPTS)/with_clients.sh -m pytest tests/real_clients

capture-streams: $(VENV)/.installed-dev
	bash $(SCRIPTS)/with_clients.sh -m pytest tests/real_clients -o python_files=capture_streams.py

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
	$(BIN)/python $(SCRIPTS)/contents.py --update

# A missed target in one benchmark does not keep the others from running.
bench:
	$(MAKE) --keep-going $(addprefix bench-,speed scale agents savings pages stub_call)

bench-speed: $(VENV)/.installed-dev bytecode $(PEERS)/.installed
	$(BIN)/python $(BENCHMARKS)/speed.py $(PEERS)/bin/python

bench-agents: $(VENV)/.installed-dev bytecode
	bash $(SCRIPTS)/with_clients.sh $(BENCHMARKS)/agents.py

bench-%: $(VENV)/.installed-dev bytecode
	$(BIN)/python $(BENCHMARKS)/$*.py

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

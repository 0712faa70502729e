PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test setup lint

demo: setup
	@$(BIN)/recaudit run --configfile config/demo.yaml

test: setup
	$(BIN)/pytest -n auto --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

setup: .venv/.installed

.venv/.installed: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	@echo "Installing recaudit and its libraries into .venv. That takes a few minutes."
	$(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable '.[dev]'
	touch $@

# Thin wrappers around uv. If uv is missing, it goes into .tools/ and nothing outside this folder changes.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: play test lint

play: | $(UV)
	@$(UV) run --quiet --locked --no-dev furball play $(ARGS)

test: | $(UV)
	$(UV) run --locked pytest --numprocesses auto $(ARGS)

lint: | $(UV)
	$(UV) run --locked ruff check
	$(UV) run --locked ruff format --check
	$(UV) run --locked mypy
	$(UV) run --locked lint-imports

.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv

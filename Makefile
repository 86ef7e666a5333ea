# Thin wrappers around uv. If uv is missing, it goes into .tools/ and nothing outside this folder changes.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: play wheel compile-for-tests test test-slow test-train test-versions test-newest test-lowest
.PHONY: lint lint-platforms lint-js protocol

play: | $(UV) .venv
	@$(UV) run --quiet --locked --no-dev furball play $(ARGS)

# A wheel in dist/ for this platform and Python, with the machine code in it.
wheel: | $(UV) .venv
	$(UV) sync --quiet --locked --inexact
	HATCH_BUILD_HOOK_ENABLE_CUSTOM=true .venv/bin/hatchling build --target wheel

# The tests start hundreds of Pythons. Without stored bytecode, each would compile all that it imports.
compile-for-tests test test-slow test-train test-newest test-lowest: export PYTHONDONTWRITEBYTECODE =

# The tests would do this themselves, but with one worker waiting for the other.
compile-for-tests: | $(UV) .venv
	NUMBA_BOUNDSCHECK=1 $(UV) run --locked furball compile

test: | $(UV) .venv
	$(UV) run --locked pytest --numprocesses auto $(ARGS)

# These need the programs that .ci/run installs.
test-slow: node_modules | $(UV) .venv
	$(UV) run --locked pytest --numprocesses auto -m slow $(ARGS)

# It adds torch to .venv with pip, which takes a CPU build where it is set up to find one; uv would not.
# The workers share the cores, so their idle threads must sleep and not spin.
test-train: | $(UV) .venv
	$(UV) sync --quiet --locked --inexact
	$(UV) pip install --quiet pip
	.venv/bin/python -m pip install --quiet --no-compile torch==2.13.0 tensorboard sb3-contrib supersuit torchrl
	OMP_WAIT_POLICY=PASSIVE .venv/bin/pytest --numprocesses auto -m torch $(ARGS)

# The smoke test, on the newest Python and libraries and on the lowest that pyproject.toml allows.
# Each Python is a path, or a version that uv finds or downloads.
NEWEST_PYTHON ?= 3.15
LOWEST_PYTHON ?= 3.11
test-versions: | $(UV)
	$(MAKE) --jobs 2 test-newest test-lowest

test-newest: INSTALL = --resolution highest
test-newest: VERSION = $(NEWEST_PYTHON)
test-lowest: INSTALL = --resolution lowest-direct
test-lowest: VERSION = $(LOWEST_PYTHON)
test-newest test-lowest: | $(UV)
	$(UV) venv --quiet --clear --no-project --python $(VERSION) .tools/$@
	$(UV) pip install --quiet --python .tools/$@ $(INSTALL) --editable .
	.tools/$@/bin/python tools/smoke_test.py

lint: | $(UV) .venv
	$(UV) run --locked ruff check
	$(UV) run --locked ruff format --check
	$(UV) run --locked mypy
	$(UV) run --locked lint-imports

lint-platforms: | $(UV) .venv
	$(UV) sync --quiet --locked --inexact
	printf '%s\n' win32 darwin | xargs -P 2 -I % .venv/bin/mypy --platform % --cache-dir .mypy_cache/%

lint-js: node_modules
	npm run --silent lint

# Run it after a change to a message, an order, a view or an event.
protocol: | $(UV) .venv
	$(UV) run --locked furball protocol schema > docs/protocol.schema.json
	$(UV) run --locked python tools/protocol_types.py > clients/furball_clients/web/net/protocol.d.ts

# With pip, or `pip install` in the activated environment would find another Python's.
.venv: | $(UV)
	@echo "Installing Furball's libraries into .venv/" >&2
	@$(UV) venv --quiet --seed

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

.tools/bin/uv:
	@echo "Installing uv into .tools/" >&2
	@if $(PYTHON) -m pip --version >/dev/null 2>&1; then pip="$(PYTHON) -m pip"; \
	elif $(PYTHON) -m venv .tools/pip >/dev/null 2>&1; then pip=".tools/pip/bin/python -m pip"; \
	else echo "$(PYTHON) has neither pip nor venv: install one (python3-venv on Debian), or uv" >&2; exit 1; fi; \
	PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 $$pip install --quiet --upgrade --target .tools uv

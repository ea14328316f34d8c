PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
# Node.js comes as a Python package, so it is in the same directory.
export PATH := $(BIN):$(PATH)

EDITOR_BUNDLE := annotator/annotations/static/editor/editor.js
EDITOR_SOURCES := $(shell find frontend -name node_modules -prune -o -type f -print)

.PHONY: run test test-quick lint setup browser wheel

run: setup
	$(BIN)/parcor start --demo $(ARGS)

test: setup browser
	cd frontend && $(BIN)/npm test
	$(BIN)/pytest --numprocesses auto $(ARGS)

test-quick: setup
	$(BIN)/pytest --numprocesses auto -m 'not (browser or model or slow)' $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	PARCOR_HOME=.mypy_cache/home $(BIN)/mypy
	PARCOR_HOME=.mypy_cache/home $(BIN)/parcor makemigrations --check --dry-run
	cd frontend && $(BIN)/npm run lint && $(BIN)/npm run typecheck

wheel: .venv/installed
	$(BIN)/python -m pip wheel --no-deps --wheel-dir dist .

setup: $(EDITOR_BUNDLE)

.venv/installed: pyproject.toml frontend/package-lock.json
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@

$(EDITOR_BUNDLE): .venv/installed $(EDITOR_SOURCES)
	cd frontend && $(BIN)/npm run build

# Playwright's own Chromium needs no root; Debian's serves where that download cannot be reached.
browser: .venv/installed
	@test -n "$$PARCOR_CHROMIUM" || command -v chromium || command -v chromium-browser \
		|| $(BIN)/playwright install chromium \
		|| { root=$$(test "$$(id -u)" = 0 || echo sudo); $$root apt-get update && $$root apt-get install -y chromium; }

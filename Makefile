PYTHON ?= python3
CFLAGS ?= -O2 -Wall -Wextra
VENV ?= .venv
BIN := $(VENV)/bin
GENERATED_PRESETS := p751_4 p434_3 sqisign248

.PHONY: all bench test lint generated clean

# Install isogc, generate the 4^186-isogeny of SIKEp751 and compile it.
all: $(VENV)/.installed
	$(BIN)/isogc build p751_4 -o build
	$(CC) $(CFLAGS) -c build/p751_4.c -o build/p751_4.o

bench: $(VENV)/.installed
	$(BIN)/isogc bench p751_4

test: lint
	$(BIN)/pytest --numprocesses auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict compiler
	$(BIN)/lint-imports --no-logo

generated: $(VENV)/.installed
	for preset in $(GENERATED_PRESETS); do $(BIN)/isogc build $$preset -o generated || exit; done

clean:
	rm -rf build dist .venv *.egg-info

# Not bin/python: a venv that failed for want of ensurepip leaves that behind.
$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/.installed

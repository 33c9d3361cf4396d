PYTHON ?= python3
CFLAGS ?= -O2 -Wall -Wextra
VENV ?= .venv
BIN := $(VENV)/bin
GENERATED_PRESETS := p751_4 p434_3 sqisign248
CHECKED_PRESETS := p434_4 sike434 ctidh512
BENCH := $(BIN)/isogc bench p751_4 sike434 ctidh512 --function chain,decaps,action

.PHONY: all bench test test-all lint counts baseline check generated clean

# Install isogc, generate the 4^186-isogeny of SIKEp751 and compile it.
all: $(VENV)/.installed
	$(BIN)/isogc build p751_4 -o build
	$(CC) $(CFLAGS) -c build/p751_4.c -o build/p751_4.o

# Cycles of the generated code; then hyperfine on its drivers, and on isogc itself.
bench: all
	$(BENCH)
	$(BENCH) --drivers build > build/drivers.txt
	sed 's/$$/ 10/' build/drivers.txt | xargs -d '\n' hyperfine -N --warmup 1 --runs 5
	hyperfine -N --runs 3 '$(BIN)/isogc --version' '$(BIN)/isogc plan p751_4' '$(BIN)/isogc build p751_4 -o build'

test: lint counts check
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder -m "not thorough"

test-all: test
	$(BIN)/pytest --numprocesses auto -m thorough
	$(BIN)/isogc check ctidh511 --build msan

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict compiler
	$(BIN)/lint-imports --no-logo

# Fails if any preset's operation counts have grown. `make baseline` accepts the new ones.
counts: $(VENV)/.installed
	$(BIN)/isogc bench --all-presets --static --baseline tests/counts.json > /dev/null

baseline: $(VENV)/.installed
	$(BIN)/isogc bench --all-presets --static --json > tests/counts.new && mv tests/counts.new tests/counts.json

check: $(VENV)/.installed
	printf '%s\n' $(CHECKED_PRESETS) | xargs -n 1 -P 3 $(BIN)/isogc check --quick --seconds 3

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

PYTHON ?= python3
BIN := .venv/bin
SBT := $(BIN)/python tools/sbt.py --error
ENV := .venv/installed
JAR := python/sparkcat/jars/built
SCALA_SOURCES := build.sbt python/sparkcat/_version.py $(shell find scala/src/main -type f)
# These go beside the rest of the Python tests, so that both lanes take about as long.
APART := tests/test_cluster.py tests/test_attach.py
SPARK_4_RUNS := 4.1.4 python-3.15 client 4.2.1 4.0.5

.PHONY: demo test test-python test-others test-all test-with-sbt lint format wheel bench

# The JVM prints notices that no log level silences, so its log shows only on failure.
demo: $(JAR)
	@$(BIN)/python examples/flights.py 2> target/demo.log || { cat target/demo.log; exit 1; }

test: lint $(JAR)
	@$(MAKE) --no-print-directory -j2 test-python test-others

test-python: $(JAR)
	$(BIN)/pytest $(APART:%=--ignore=%)

test-others: $(JAR)
	$(BIN)/python tools/sbt.py spark4/test < /dev/null
	$(BIN)/pytest $(APART)
	$(BIN)/python tools/versions.py $(RUNS)

test-all: test
	@$(MAKE) --no-print-directory --keep-going -j2 test-with-sbt $(SPARK_4_RUNS:%=test-on-%)
	$(BIN)/python tools/versions.py exchange

# All that runs sbt is in one lane, as two would write the same files.
test-with-sbt: $(JAR)
	$(BIN)/python tools/versions.py 3.5.0 slow 3.5.10 4.0.0

test-on-%: $(JAR)
	$(BIN)/python tools/versions.py $*

lint: $(ENV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(SBT) scalafmtSbtCheck scalafmtCheckAll < /dev/null

format: $(ENV)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(SBT) scalafmtSbt scalafmtAll < /dev/null

wheel: $(ENV)
	$(BIN)/pip wheel --no-deps --wheel-dir dist .

bench: $(JAR)
	$(BIN)/python benchmarks/speed.py $(ARGS)

# Runs the script of that name in benchmarks/.
bench-%: $(JAR)
	$(BIN)/python benchmarks/$*.py $(ARGS)

$(ENV): pyproject.toml
	@echo "Installing Python packages into .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@

$(JAR): $(ENV) $(SCALA_SOURCES)
	@echo "Building the jar"
	@$(SBT) wheelJar < /dev/null
	@touch $@

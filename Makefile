PYTHON ?= python3
BIN := .venv/bin
SBT := $(BIN)/python tools/sbt.py --error
ENV := .venv/installed
JAR := python/sparkcat/jars/built
SCALA_SOURCES := build.sbt python/sparkcat/_version.py $(shell find scala/src/main -type f)

.PHONY: demo test test-python test-others test-all test-with-sbt test-spark4 lint format wheel bench

# The JVM prints notices that no log level silences, so its log shows only on failure.
demo: $(JAR)
	@$(BIN)/python examples/flights.py 2> target/demo.log || { cat target/demo.log; exit 1; }

test: lint $(JAR)
	@$(MAKE) --no-print-directory -j2 test-python test-others

test-python: $(JAR)
	$(BIN)/pytest --ignore tests/test_cluster.py

test-others: $(JAR)
	$(BIN)/python tools/sbt.py spark4/test < /dev/null
	$(BIN)/pytest tests/test_cluster.py
	$(BIN)/python tools/versions.py ci

test-all: test
	@$(MAKE) --no-print-directory --keep-going -j2 test-with-sbt test-spark4
	$(BIN)/python tools/versions.py exchange

# All that runs sbt is in one lane, as two would write the same files.
test-with-sbt: $(JAR)
	$(BIN)/python tools/versions.py 3.5.0 3.5.10 slow java-11

test-spark4: $(JAR)
	$(BIN)/python tools/versions.py 4.0.0 4.1.4 4.2.1 client java-21 4.0.5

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

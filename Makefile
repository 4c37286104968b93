PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
SWEPT ?= $(foreach name,delta_merge dbt_incremental,$(addprefix $(name):,affected_months signed_delta full_refresh))
export UV_NATIVE_TLS := 1

.PHONY: bench sweep test test-all lint microbench perf profile setup airflow lock

bench: $(READY)
	@$(BIN)/poc bench $(ARGS)

# With twelve rounds, two slow ones cannot hide a lead.
sweep: $(READY)
	@$(BIN)/poc sweep $(SWEPT) --rows 100k,1M,10M --rounds 12 --out reports/sweep $(ARGS)

test: $(READY)
	$(BIN)/pytest -m "not exhaustive" $(ARGS)

test-all: $(READY) .venv-airflow/ready .venv-3.12/ready
	$(BIN)/pytest $(ARGS)

microbench: $(READY)
	$(BIN)/pytest benchmarks $(ARGS)

perf: $(READY)
	@$(BIN)/python -m benchmarks.perf $(ARGS)

profile: $(READY)
	@$(BIN)/python -m benchmarks.profiling $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "This needs Python 3.15: run make PYTHON=python3.15")'
	@echo "Building the environment in .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	@$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --no-deps -r requirements.lock -e .
	@touch $@

# Airflow does not run on Python 3.15 yet, and Databricks serverless has 3.12.
PYTHON_AIRFLOW ?= 3.14
PYTHON_DATABRICKS ?= 3.12

airflow: .venv-airflow/ready

.venv-airflow/ready: deploy/airflow/requirements.txt | $(READY)
	$(BIN)/uv venv --quiet --clear --no-project --python $(PYTHON_AIRFLOW) $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) -r $<
	@touch $@

.venv-3.12/ready: requirements.lock | $(READY)
	$(BIN)/uv venv --quiet --clear --no-project --python $(PYTHON_DATABRICKS) $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) 'pyspark[pipelines]~=4.3.0' dbt-duckdb deltalake
	@touch $@

# Unlike uv.lock, this file records no download addresses.
lock:
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --no-header --no-annotate -o requirements.lock $(ARGS)

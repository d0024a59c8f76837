PYTHON ?= python3
# More than two cores need, since the workbench's tests mostly wait.
WORKERS ?= 3
INSTALL = -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench

demo: .venv/installed
	.venv/bin/hra demo demo

test: .venv-dev/installed
	.venv-dev/bin/pytest -q -n $(WORKERS) --dist worksteal

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports

bench: .venv-dev/installed
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 .venv-dev/bin/python -m benchmarks

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python $(INSTALL) --editable .
	touch $@

.venv-dev/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/python $(INSTALL) --no-compile --editable '.[dev]'
	touch $@

# `make demo` and `make test` need only Python 3.11 or later. Choose one with PYTHON=python3.13.
PYTHON ?= python3
VENV ?= .venv-$(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test pins

demo: $(VENV)/has-jaxemo
	$(BIN)/jaxemo demo --out demo

test: $(VENV)/has-test-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Needs uv. Keeps the versions that still fit; delete constraints.txt first to take the newest.
pins:
	uv pip compile pyproject.toml --extra test --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit("jaxemo needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-jaxemo: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) .
	touch $@

$(VENV)/has-test-tools: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) '.[test]'
	touch $@ $(VENV)/has-jaxemo

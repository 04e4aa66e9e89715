PROFILE ?= quick
# Keras needs h5py, which has no build for a later Python yet.
PYTHON_VERSION := $(shell cat .python-version)
# The first of these that suits makes .venv.
PYTHON ?= python$(PYTHON_VERSION) python3

# Commands run in .venv, which make sets up. They run in the active conda environment instead if
# that has evobook, or in any other environment whose bin folder ENV_BIN names.
ifeq ($(shell test -x "$$CONDA_PREFIX/bin/evobook" && echo yes),yes)
ENV_BIN ?= $(CONDA_PREFIX)/bin
endif
ifdef ENV_BIN
READY :=
export PYTHONPATH := $(CURDIR)/src
else
ENV_BIN := .venv/bin
READY := .venv/ready
endif
EVOBOOK := "$(ENV_BIN)/evobook"
RUN := "$(ENV_BIN)/python" -m

.PHONY: help book read all publish pdf lab test lint bench docs setup lock clean

help: ## Show this list
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/\1:\2/p' Makefile | awk -F: '{printf "make %-8s %s\n", $$1, $$2}'

book: $(READY) ## Run the bundled experiments at PROFILE (quick), and render the book
	@$(EVOBOOK) build --profile $(PROFILE)

read: $(READY) ## Render the published runs, with no training
	@$(EVOBOOK) read

all: $(READY) ## Download the large data sets, run everything at PROFILE, and render the book
	@$(EVOBOOK) build --all --profile $(PROFILE)

publish: $(READY) ## Copy the runs of `make all PROFILE=published` to data/published/
	@$(EVOBOOK) publish

pdf: $(READY) ## Print the book to book/_build/evobook.pdf; needs Chromium
	@$(EVOBOOK) pdf

lab: $(READY) ## Open the notebooks in JupyterLab
	$(RUN) jupyterlab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks

# Sorted by their number of tests, the files would leave the slowest, the whole book, to the end.
test: lint ## Lint, check types and run the tests
	$(RUN) pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder -ra

lint: $(READY) ## Lint and check types
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

bench: $(READY) ## Time evobook beside its peers
	$(RUN) benchmarks

docs: $(READY) ## Write docs/parameters.md and the README's findings and figures
	$(RUN) scripts.parameters_page
	$(RUN) scripts.readme

setup: $(READY) ## Install evobook and its pinned dependencies in .venv

lock: .venv/bin/uv ## Pin the dependencies of pyproject.toml in requirements.lock
	.venv/bin/uv pip compile --quiet --universal --upgrade --extra dev --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock pyproject.toml

clean: $(READY) ## Remove the rendered book; runs, the cache and downloads stay
	@$(EVOBOOK) clean

# Outside these limits, requirements.lock has no wheels.
define SUITS
import platform, sys
mac = sys.platform == "darwin" and platform.machine() == "arm64"
libc, version = platform.libc_ver()
linux = libc == "glibc" and int(version.split(".")[1]) >= 28 and platform.machine() in ("x86_64", "aarch64")
sys.exit(not (platform.python_version().startswith("$(PYTHON_VERSION).") and (mac or linux)))
endef
export SUITS

# A change of .python-version makes .venv anew.
.venv/bin/uv: .python-version
	@for python in $(PYTHON); do \
		if "$$python" -c "$$SUITS" 2>/dev/null; then \
			echo "Making .venv with $$python"; exec "$$python" -m venv --clear .venv; \
		fi; \
	done; \
	echo "evobook needs Python $(PYTHON_VERSION), on Linux with glibc 2.28 or later, or Apple silicon." >&2; \
	echo "None of these suits: $(PYTHON). Name another with: make PYTHON=/path/to/python" >&2; \
	exit 1
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv

# uv is ten times as fast as pip, but only pip knows a mirror that is set in pip's configuration.
.venv/ready: pyproject.toml requirements.lock | .venv/bin/uv
	.venv/bin/uv pip install --quiet --python .venv --compile-bytecode -r requirements.lock -e . \
		|| .venv/bin/python -m pip install --quiet -r requirements.lock -e .
	@touch $@

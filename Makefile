# Each target sets up the virtual environment first, if need be.
PYTHON ?= python3
VENV ?= .venv
CORES ?= all
DATA ?= data
BUNDLE_RESULTS ?= results/bundle

BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
BUNDLED := src/asmpipe/bundled
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
SNAKEMAKE := $(BIN)/snakemake --cores $(CORES)
MARKED := test-cluster test-conda test-browser test-install

.PHONY: run test $(MARKED) lint bundle benchmark

# FLAGS go to Snakemake: `make run FLAGS=--logger-asmpipe-off` shows its own output.
run: $(INSTALLED)
	@$(SNAKEMAKE) $(FLAGS)

# The workers fill the cores, so more threads would only compete.
test: $(INSTALLED)
	$(ONE_THREAD) $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

# These need Slurm and root, conda, Chromium and git. Each fails if its tools are missing.
$(MARKED): test-%: $(INSTALLED)
	$(BIN)/pytest -m $*

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Two steps run at a time, each on one thread. A stopped step goes on from its checkpoint.
bundle: $(VENV)/.torch
	$(MAKE) --jobs 2 $(addprefix $(BUNDLE_RESULTS)/,cascade.h5 cnn.h5 300w/detector.h5)
	cp $(addprefix $(BUNDLE_RESULTS)/,cascade.h5 cnn.h5) $(BUNDLED)

$(BUNDLE_RESULTS)/cascade.h5: $(BUNDLE_RESULTS)/starter.h5
$(BUNDLE_RESULTS)/cnn.h5: $(BUNDLE_RESULTS)/verifier.h5
$(BUNDLE_RESULTS)/verifier.h5: $(BUNDLE_RESULTS)/proposer.h5

$(addprefix $(BUNDLE_RESULTS)/,proposer.h5 verifier.h5 cnn.h5 starter.h5 cascade.h5):
	$(ONE_THREAD) $(BIN)/python -m bundle "$(DATA)" $@

# It is not copied over the bundled one, whose boxes the released models depend on.
$(BUNDLE_RESULTS)/300w/detector.h5:
	$(BIN)/snakemake $@ --cores 1 --config dataset=300w "data=$(DATA)" "results=$(BUNDLE_RESULTS)"

$(VENV)/.torch: $(INSTALLED)
	$(BIN)/pip install --quiet --no-build-isolation --editable ".[bundle]"
	touch $@

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks "$(DATA)"

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"asmpipe needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

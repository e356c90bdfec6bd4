# Each target sets up the virtual environment first, if need be.
PYTHON ?= python3
VENV ?= .venv
CORES ?= 8
DATA ?= data
BUNDLE_RESULTS ?= results/bundle

BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
BUNDLED := src/asmpipe/bundled
SNAKEMAKE := $(BIN)/snakemake --cores $(CORES)
ON_300W := --config dataset=300w "data=$(DATA)" "results=$(BUNDLE_RESULTS)" "methods=[cascade]"
MARKED := test-cluster test-conda test-browser test-install

.PHONY: run test $(MARKED) lint bundle benchmark

run: $(INSTALLED)
	$(SNAKEMAKE)

# The workers fill the cores, so more threads would only compete.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

# These need Slurm and root, conda, Chromium and git. Each fails if its tools are missing.
$(MARKED): test-%: $(INSTALLED)
	$(BIN)/pytest -m $*

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# The detector comes first, because the model learns how it frames a face.
bundle: $(INSTALLED)
	$(SNAKEMAKE) "$(BUNDLE_RESULTS)/300w/detector.h5" $(ON_300W)
	mkdir -p $(BUNDLED)
	cp "$(BUNDLE_RESULTS)/300w/detector.h5" $(BUNDLED)/detector.h5
	$(SNAKEMAKE) $(ON_300W)
	cp "$(BUNDLE_RESULTS)/300w/models/cascade.h5" $(BUNDLED)/cascade.h5

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks "$(DATA)"

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"asmpipe needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

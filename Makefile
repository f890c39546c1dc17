PYTHON ?= python3
VENV ?= .venv
# Relative, because make splits a path at its spaces.
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH)

ENGINE_TESTS := $(addprefix tests/engines/,test_conv2d_engines.py test_approximations.py test_layer_engines.py)
# The commonest PC: AVX2 and fused multiply-adds. Only a processor that has them can run that code.
HASWELL := NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+sse2,+avx,+avx2,+fma
HAS_AVX2 := from ringjump_lit.engines.tuning import has_cpu_feature; exit(not has_cpu_feature('avx2'))
ENGINES_AGAIN = $(BIN)/pytest -q -n 2 $(ENGINE_TESTS) -m "not needs"

.PHONY: demo test test-all rest wheels lint notebooks lab export outputs docs bench libraries

demo: $(VENV)/with-base
	mkdir -p out
	$(BIN)/ringjump conv ringjump_lit/images/camera.png --kernel sobel-x --stride 2 --padding 1 -o out/edges.png
	@echo "Open out/edges.png"

test: lint notebooks
	$(BIN)/pytest -q -n 2 --part quick

test-all: test rest

# All that `test` leaves out.
rest: $(VENV)/with-dev $(VENV)/with-openvino $(VENV)/with-browser docs
	NUMBA_BOUNDSCHECK=1 $(ENGINES_AGAIN)
	NUMBA_CPU_NAME=generic $(ENGINES_AGAIN)
	if $(BIN)/python -c "$(HAS_AVX2)"; then $(HASWELL) $(ENGINES_AGAIN); else echo "Skipped the Haswell run: no AVX2"; fi
	$(BIN)/pytest -q -n 2 --part rest

PLATFORMS := x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-apple-darwin x86_64-manylinux_2_28

wheels: $(VENV)/with-wheels
	@for platform in $(PLATFORMS); do for python in 3.14 3.15; do \
	  $(BIN)/uv pip compile --quiet pyproject.toml --only-binary :all: --python-version $$python \
	    --python-platform $$platform >/dev/null || exit 1; echo "$$platform, $$python: ok"; done; done

lint: $(VENV)/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# A new cache folder, so that machine code from an earlier run cannot hide a fault.
notebooks: $(VENV)/with-dev
	cache=$$(mktemp -d) && trap 'rm -r "$$cache"' EXIT && NUMBA_CACHE_DIR=$$cache $(BIN)/nbdev-test

lab: $(VENV)/with-dev $(VENV)/with-lab
	$(BIN)/jupyter lab --allow-root --notebook-dir=. nbs/index.ipynb

export: $(VENV)/with-dev
	$(BIN)/nbdev-export

outputs: export
	$(BIN)/jupyter execute --inplace nbs/*.ipynb
	$(BIN)/nbdev-clean
	$(BIN)/python tools/draw_readme.py

docs: $(VENV)/with-dev
	$(BIN)/python tools/build_site.py

libraries: $(VENV)/with-openvino
	$(BIN)/python tools/survey_libraries.py

bench: $(VENV)/with-peers
	$(BIN)/python -m bench $(BENCH)

$(VENV)/with-base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("This needs Python 3.14 or later, and $(PYTHON) is %d.%d. Name a newer one, as in: make PYTHON=python3.14 $(MAKECMDGOALS)" % sys.version_info[:2])'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	@touch $@

# Without its dependency on a package that reports each import to its makers.
$(VENV)/with-openvino: $(VENV)/with-peers
	$(BIN)/pip install --quiet --no-deps openvino
	@touch $@

# with-NAME records that the extra NAME is installed.
$(VENV)/with-%: $(VENV)/with-base
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@

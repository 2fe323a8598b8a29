PYTHON ?= python3
BIN := .venv/bin
SOURCES := sdk server sample_bots tournaments
# The oldest gRPC that pyproject.toml allows: generated code refuses a runtime older than its generator.
GENERATOR := grpcio-tools==1.71.2 mypy-protobuf==3.7.0
GENERATED ?= sdk
# The protocol as it has been promised, for `buf breaking`.
IMAGE := tests/surface/protocol.binpb
# These modules run only on Linux.
LINUX_ONLY := /(launch/fork_server|sandbox/(cgroups|identity|memory_file|process|seccomp|system_files)|diagnosis_bot)\.py
# The commit that `make bench` compares this checkout with.
AGAINST ?= 3fd7c36
PARALLEL ?= -n auto --dist loadfile

.PHONY: demo test test-slow test-windows bench lint lint-platforms lint-protocol lint-web format generate pin-protocol

demo: .venv/installed
	out=doubloon-results/demo-$$(date +%Y%m%d-%H%M%S) \
		&& $(BIN)/doubloon league examples/demo.toml --out $$out && $(BIN)/doubloon report $$out

test: .venv/installed-dev
	$(BIN)/python -m compileall -q $(SOURCES)
	$(BIN)/pytest $(PARALLEL) -m "not slow" $(PYTEST_FLAGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest $(PARALLEL) -m "slow and not alone" $(PYTEST_FLAGS)
	$(BIN)/pytest -m alone $(PYTEST_FLAGS)

test-windows: .venv/installed
	tests/platforms/wine.sh $(PYTEST_FLAGS)

bench: .venv/installed
	$(BIN)/python benchmarks/everyday_speed.py --against $(AGAINST) $(BENCH_FLAGS)

lint: lint-protocol lint-platforms
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

lint-platforms: .venv/installed-dev
	for platform in win32 darwin; do \
		$(BIN)/mypy --platform $$platform --cache-dir .mypy_cache/$$platform \
			--exclude '$(LINUX_ONLY)' --follow-imports silent || exit; \
	done

lint-protocol: .venv/installed-dev
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/buf breaking --against $(IMAGE)
	@$(BIN)/buf build --exclude-source-info --output - | cmp -s - $(IMAGE) \
		|| { echo "The protocol has additions that $(IMAGE) lacks. Run: make pin-protocol"; exit 1; }

# Checks first, so that a break cannot be pinned.
pin-protocol: .venv/installed-dev
	$(BIN)/buf breaking --against $(IMAGE)
	$(BIN)/buf build --exclude-source-info --output $(IMAGE)

# Biome needs Node.js.
lint-web: .venv/installed-dev
	$(BIN)/djlint tournaments --lint
	npx --yes @biomejs/biome@2.6.11 ci --error-on-warnings

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/buf format --write

generate: .venv/generator/installed
	PATH="$(CURDIR)/.venv/generator/bin:$$PATH" python -m grpc_tools.protoc -Iproto \
		--python_out="$(GENERATED)" --grpc_python_out="$(GENERATED)" \
		--mypy_out="quiet:$(GENERATED)" --mypy_grpc_out="quiet:$(GENERATED)" proto/doubloon/v1/*.proto
	grep -L '^service ' proto/doubloon/v1/*.proto | sed 's|^proto/\(.*\)\.proto|$(GENERATED)/\1_pb2_grpc.py|' \
		| while read -r empty; do rm "$$empty" "$${empty}i"; done

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Doubloon needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Doubloon and its packages in .venv. The first time, this can take a minute."
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch .venv/installed $@

.venv/generator/installed: Makefile | $(BIN)/pip
	$(PYTHON) -m venv .venv/generator
	.venv/generator/bin/pip install --quiet $(GENERATOR)
	touch $@

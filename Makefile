# Each target sets up what it needs in a virtual environment of its own. See README.md.

PYTHON ?= python3
BIN := .venv/bin
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))
# The crate forbids `unsafe`, so a sanitizer would only cost speed. So would tracing comparisons:
# the cases hold no magic numbers.
FUZZ_RUN := cargo fuzz run --sanitizer none --no-trace-compares --codegen-units 16
OLDEST_RUST := $(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
PEERS := envpool gymnasium-2048 jumanji pgx
TOOLS := $(CURDIR)/target/tools
# Optimising these tools would take far longer than running them does.
CARGO_INSTALL := CARGO_PROFILE_RELEASE_OPT_LEVEL=0 cargo install --locked
# micromamba can hang while it compiles Python files.
CONDA_CREATE := micromamba create --quiet --yes --no-pyc --override-channels --channel conda-forge --prefix

.PHONY: test develop lint lint-workflows dist tour bench pins
.PHONY: cargo-fuzz fuzz fuzz-seeded fuzz-keep fuzz-corpus mutants
.PHONY: test-wheel test-versions test-cpus test-notebook test-integrations test-oldest-rust

test: develop
	cargo test
	$(BIN)/pytest --numprocesses 2

develop: .venv/.ready
	VIRTUAL_ENV="$(CURDIR)/.venv" env -u CONDA_PREFIX $(BIN)/maturin develop --release

.venv/.ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group dev
	touch $@

lint: develop
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --workspace --all-targets --all-features -- -D warnings
	cargo clippy --all-targets --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --no-deps
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

lint-workflows: $(TOOLS)/lint
	PATH="$</bin:$$PATH" actionlint
	$</bin/shellcheck .ci/run .ci/full .ci/steps.sh .ci/test-wheel

$(TOOLS)/lint:
	$(CONDA_CREATE) $@ actionlint=1.7.12 shellcheck=0.11.0

# Moves the Python tools of `.ci/run` to their newest versions.
pins: .venv/.ready
	echo pip | $(BIN)/uv pip compile --quiet --upgrade --no-header --no-annotate --python-version 3.11 \
		--group dev pyproject.toml - --output-file .ci/constraints.txt

test-oldest-rust: $(TOOLS)/rust-$(OLDEST_RUST)
	PATH="$</bin:$$PATH" cargo build --locked --all-features --target-dir target/oldest \
		--config profile.dev.debug=false

$(TOOLS)/rust-%:
	$(CONDA_CREATE) $@ rust=$*

cargo-fuzz:
	$(CARGO_INSTALL) cargo-fuzz@0.13.2

fuzz: cargo-fuzz
	set -e; for target in $(FUZZ_TARGETS); do \
		$(PYTHON) fuzz/kept.py unpack $$target; \
		$(FUZZ_RUN) $$target -- -max_total_time=$(FUZZ_SECONDS) -entropic_scale_per_exec_time=1 \
			-max_len=128 -len_control=0 -timeout=120 -verbosity=0 -print_funcs=0 -print_final_stats=1; \
	done

fuzz-seeded: cargo-fuzz
	set -e; for target in $(FUZZ_TARGETS); do $(PYTHON) fuzz/kept.py vary $$target $(FUZZ_RUN); done

fuzz-keep:
	$(PYTHON) fuzz/kept.py add $(or $(INPUT),$(error give INPUT=fuzz/artifacts/TARGET/FILE)) $(FUZZ_RUN)

fuzz-corpus: fuzz
	set -e; for target in $(FUZZ_TARGETS); do $(PYTHON) fuzz/kept.py choose $$target $(FUZZ_RUN); done

mutants:
	$(CARGO_INSTALL) cargo-mutants@27.1.0
	$(PYTHON) fuzz/mutants.py $(MUTANTS)

# Needs Linux. A peer that fails to install is reported as skipped.
bench: develop
	$(BIN)/python -m pip install --quiet --group bench
	-for peer in $(PEERS); do \
		$(PYTHON) -m venv $(TOOLS)/peers/$$peer && \
		$(BIN)/python -m pip --python $(TOOLS)/peers/$$peer install --quiet --group bench-$$peer; \
	done
	cargo build --release --example naive
	$(BIN)/python -m benches.api --naive target/release/examples/naive \
		--peers $(TOOLS)/peers --chart docs/steps.svg --pages README.md docs/performance.md

# The first wheel is built from the source distribution, which shows that nothing is missing there.
# Zig links both against glibc 2.17.
dist: WHEEL := PATH="$(CURDIR)/$(BIN):$$PATH" maturin build --release --locked --out dist \
	--zig --compatibility manylinux2014
dist: .venv/.ready $(TOOLS)/free-threaded
	rm -rf dist
	$(BIN)/python -m pip install --quiet --group build
	$(WHEEL) --sdist
	$(WHEEL) --interpreter $(TOOLS)/free-threaded/bin/python

$(TOOLS)/free-threaded:
	$(CONDA_CREATE) $@ python-freethreading=3.14

tour: develop
	$(BIN)/python -m pip install --quiet --group notebook
	$(BIN)/python tests/notebook/tour.py

# Needs Chromium on the PATH.
test-notebook: develop
	$(BIN)/python -m pip install --quiet --group notebook
	$(BIN)/pytest tests/notebook

# Needs `unshare` and `ip`. RLlib pins the oldest Gymnasium, so the environments' tests run here too.
# The environment that is audited pins another, so it is installed apart.
test-integrations: TRAINERS := .venv-integrations/bin
test-integrations: dist
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-integrations
	$(BIN)/uv pip install --quiet --python $(TRAINERS)/python --group integrations dist/*abi3*.whl
	$(TRAINERS)/pytest tests/integrations tests/python/test_env_api.py tests/python/test_env_vector.py
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(TOOLS)/audit
	$(BIN)/uv pip install --quiet --python $(TOOLS)/audit --group bench-gymnasium-2048 dist/*abi3*.whl
	$(TOOLS)/audit/bin/python examples/audit_2048.py

# Needs qemu-user and gcc-aarch64-linux-gnu on an x86-64 host. Nehalem has neither AVX2 nor BMI2,
# and runs what `make test` builds. Large cases would take minutes there.
test-cpus: export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER := aarch64-linux-gnu-gcc
test-cpus: export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER := qemu-aarch64 -L /usr/aarch64-linux-gnu
test-cpus:
	test -x $(TOOLS)/rust/bin/cargo || timeout 30 rustup target add aarch64-unknown-linux-gnu || \
		$(CONDA_CREATE) $(TOOLS)/rust rust=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0
	PATH="$(TOOLS)/rust/bin:$$PATH" cargo test --target aarch64-unknown-linux-gnu --target-dir target/cpus
	CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER="qemu-x86_64 -cpu Nehalem" cargo test --lib --tests -- --skip large

# The extension that `make test` has built, packed and installed as a user would have it.
test-wheel: develop
	rm -rf target/wheel
	$(BIN)/maturin build --release --locked --interpreter $(BIN)/python --out target/wheel
	.ci/test-wheel python=3.11 highest target/wheel/*.whl \
		$(patsubst %,tests/python/test_%.py,reference docs release replays)

# The stable wheel with every lower bound in pyproject.toml, and with the newest of everything.
# Slow tests that do not depend on the version of Python run only the first time.
test-versions: ONCE := tests/python $(patsubst %,--ignore=tests/python/test_%.py,env_backends memory testing)
test-versions: dist
	.ci/test-wheel python=3.10 lowest-direct dist/*abi3*.whl tests/python
	.ci/test-wheel python highest dist/*abi3*.whl $(ONCE)
	.ci/test-wheel python-freethreading=3.14 highest dist/*cp314t*.whl $(ONCE)

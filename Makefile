# Each target sets up what it needs in a virtual environment of its own. See README.md.

PYTHON ?= python3
BIN := .venv/bin
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))

.PHONY: test develop lint fuzz

test: develop
	cargo test
	$(BIN)/pytest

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
	cargo clippy --all-targets --all-features -- -D warnings
	cargo clippy --all-targets --manifest-path fuzz/Cargo.toml -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --no-deps
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The crate forbids `unsafe`, so a sanitizer would only cost speed.
fuzz:
	cargo fuzz --version || cargo install cargo-fuzz --locked
	set -e; for target in $(FUZZ_TARGETS); do \
		cargo fuzz run --sanitizer none --codegen-units 16 $$target -- \
			-max_total_time=$(FUZZ_SECONDS) -max_len=256 -len_control=0 -timeout=60 -verbosity=0 \
			-print_final_stats=1; \
	done

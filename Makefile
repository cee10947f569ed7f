# Each target fetches what it needs first (scripts/setup.sh).
export DEVRT_PARTS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/devrt-parts
PYTHON_TOOLS := $(DEVRT_PARTS)/python/bin

.PHONY: test lint setup-test

test: lint
	cargo test --workspace --locked

lint: setup-test
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck .ci/run $$(git ls-files '*.sh')
	"$(PYTHON_TOOLS)/ruff" check .
	"$(PYTHON_TOOLS)/mypy" --strict scripts

setup-test:
	scripts/setup.sh test

BIN := .venv/bin

.PHONY: demo test test-slow test-versions chaos setup lint

demo: setup
	@scripts/demo

# More processes than cores, since many tests wait for leases and timers. In the order of
# `testpaths`, the long files start first.
test: lint
	@scripts/setup --browser
	$(BIN)/pytest -q --numprocesses 4 --dist loadfile --no-loadscope-reorder

# Tests that take long, or need Prometheus, an S3 server or a language model.
test-slow: setup
	scripts/install-test-servers
	$(BIN)/pytest -q -m slow

# The newest Python for which every dependency has a wheel.
test-versions: setup
	scripts/test-versions lowest 3.14

# For the full size: make chaos CHAOS="--runs 10000 --no-peers"
chaos: setup
	$(BIN)/python -m benchmarks.chaos $(CHAOS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/skillrail skills check

setup:
	@scripts/setup

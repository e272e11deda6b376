# The shell resolves it, since make would split a path that has a space.
TARGET := $$(cd "$${CARGO_TARGET_DIR:-target}" && pwd)
DEBUG := $(TARGET)/debug/bawwab
RELEASE := $(TARGET)/release/bawwab
OPTIMISED := $(TARGET)/$$(rustc --print host-tuple)/release/bawwab
WASM := wasm32-unknown-unknown
PACKAGES := end2end/node_modules/.package-lock.json
VENV := .venv/requirements.txt
LANGCHAIN := target/langchain/requirements.txt
OLD_PYTHON := target/old-python/requirements.txt
PEERS := target/peers/fastmcp/requirements.txt target/peers/contextforge/requirements.txt
PYTHON_SOURCES := end2end/mcp/python end2end/openapi

CARGO_TEST := cargo test --workspace --locked
NPM_RUN := npm --prefix end2end run
ON_SQLITE := env -u BAWWAB_TEST_POSTGRES_URL

.NOTPARALLEL:

# Building

.PHONY: run release optimised dist docs

# The demo, with its data in ./demo-data.
run: wasm-std
	cargo run --bin bawwab -- serve --demo --data ./demo-data

release: wasm-std
	cargo build --release --locked --bin bawwab

# A release with profile-guided optimisation. It builds twice.
optimised: need-for-optimised wasm-std $(PACKAGES)
	.ci/optimise

# The archive of that release and its checksum, in ./dist.
dist: optimised
	.ci/pack "$(OPTIMISED)"

# The pages of the manual that are generated from the code.
docs: wasm-std
	BAWWAB_WRITE_DOCS=1 $(CARGO_TEST) --lib the_manual_lists

# Checks that CI runs

.PHONY: lint test test-all test-databases test-mcp test-openapi

lint: wasm-std $(PACKAGES) $(VENV) $(LANGCHAIN) $(OLD_PYTHON)
	@.ci/need shellcheck
	cargo fmt --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo clippy --workspace --test databases --locked -- -D warnings
	cargo clippy -p bawwab-frontend --target $(WASM) --locked -- -D warnings
	$(NPM_RUN) lint
	.venv/bin/ruff format --no-cache --check $(PYTHON_SOURCES) end2end/mcp/langchain end2end/mcp/old-python
	.venv/bin/ruff check --no-cache $(PYTHON_SOURCES) end2end/mcp/langchain end2end/mcp/old-python
	.venv/bin/mypy --strict --cache-dir .venv/mypy $(PYTHON_SOURCES)
	.venv/bin/mypy --strict --cache-dir target/langchain/mypy \
		--python-executable target/langchain/bin/python end2end/mcp/langchain end2end/mcp/python/script.py
	.venv/bin/mypy --strict --cache-dir target/old-python/mypy \
		--python-executable target/old-python/bin/python end2end/mcp/old-python
	shellcheck .ci/*

# Every test that needs only Rust and git.
test: wasm-std
	@.ci/need git
	$(CARGO_TEST)

# Those, then the suite on PostgreSQL, then the end-to-end tests, some on both databases.
test-all: need-for-test-all test test-binary test-databases test-mcp test-openapi $(PACKAGES)
	.ci/with-postgres $(CARGO_TEST) --test suite
	BAWWAB_BIN="$(DEBUG)" $(ON_SQLITE) $(NPM_RUN) test
	BAWWAB_BIN="$(DEBUG)" .ci/with-postgres $(NPM_RUN) test:postgres
	BAWWAB_BIN="$(DEBUG)" $(NPM_RUN) test:faults

# The database connectors, against real servers.
test-databases: wasm-std
	.ci/with-certificates .ci/with-postgres .ci/with-pgbouncer \
		.ci/with-mysql mysql .ci/with-mysql mariadb $(CARGO_TEST) --test databases

# The official MCP clients, servers and conformance suite, agent frameworks, the A2A SDK, FastAPI and
# a mail server. The database plays no part, so SQLite only.
test-mcp: test-binary $(PACKAGES) $(VENV) $(LANGCHAIN) $(OLD_PYTHON)
	@.ci/need git nodejs
	BAWWAB_BIN="$(DEBUG)" $(ON_SQLITE) $(NPM_RUN) test:mcp

# Clients generated from the OpenAPI document, and schemathesis against it. OPENAPI_EXAMPLES
# lengthens the latter, and OPENAPI_SEED varies it.
test-openapi: test-binary $(PACKAGES) $(VENV)
	BAWWAB_BIN="$(DEBUG)" $(NPM_RUN) test:openapi

# Checks that are too long for CI

.PHONY: fuzz test-faults test-install bench

# The parsers' tests, for much longer. PROPTEST_RNG_SEED gives other inputs.
PROPTEST_CASES ?= 50000
fuzz: wasm-std
	PROPTEST_CASES=$(PROPTEST_CASES) $(CARGO_TEST) --lib --no-fail-fast -- fuzz git::properties

# The fault test at length, on a release build. FAULT_SEED repeats a run's choices.
FAULT_KILLS ?= 1000
test-faults: release $(PACKAGES)
	@.ci/need nodejs postgresql util-linux
	BAWWAB_BIN="$(RELEASE)" FAULT_KILLS=$(FAULT_KILLS) $(NPM_RUN) test:faults

# Both ways to install, from a clone of HEAD. It builds a release three times.
test-install: need-for-optimised wasm-std
	@.ci/need git
	$(NPM_RUN) test:install

# Measurements of the optimised build, or of BAWWAB_BIN, one at a time. Linux only. It ends with a
# table of the targets, and fails if one is missed.
#   BENCHES             which files of end2end/bench to run, such as "calls soak"
#   BENCH_CALLERS       how many call at once (32)
#   BENCH_SECONDS       the length of each measurement of calls (3 in "calls", else 5)
#   BENCH_ROUNDS        how many rounds "calls" takes the median of (5)
#   BENCH_AGENTGATEWAY  the binary of agentgateway 1.1.0, which "calls" then measures too
#   BENCH_SOAK_SECONDS  the length of the soak (600)
#   BENCH_PERCENT       the size of the large configuration (100)
#   BENCH_PEOPLE        how many people have accounts (10000)
#   BENCH_STEPS         the size of the large record (5000000)
#   BENCH_CALLS         the size of the record that "questions" asks about (5000000)
#   BENCH_DATABASE      SQLite or PostgreSQL, to run "questions" and "proportion" on that alone
#   BENCH_REQUESTS      a regular expression for the requests that "proportion" times
#   BENCH_VERIFY        if set, "questions" also times `audit verify`
#   BENCH_WAITERS       how many agents wait for held calls (2000)
BENCHES ?= $(basename $(notdir $(wildcard end2end/bench/*.js)))
BENCH_FILES := $(BENCHES:%=end2end/bench/%.js)
BENCH_PEERS := $(if $(filter peers,$(BENCHES)),$(PEERS))
bench: $(BENCH_FILES) need-for-bench $(PACKAGES) $(BENCH_PEERS) $(if $(BAWWAB_BIN),,optimised)
	BAWWAB_BIN="$(or $(BAWWAB_BIN),$(OPTIMISED))" .ci/with-postgres --fsync \
		node end2end/bench/support/run.js $(BENCH_FILES)

# What those need

.PHONY: test-binary wasm-std need-node need-python need-for-test-all need-for-optimised need-for-bench

# The binary as the tests build it. A plain build would compile most dependencies a second time.
test-binary: wasm-std
	$(CARGO_TEST) --no-run

# server/build.rs compiles the console's islands for the browser.
wasm-std:
	@test -d "$$(rustc --print target-libdir --target $(WASM))" || rustup target add $(WASM)

need-node:
	@.ci/need nodejs

need-python:
	@.ci/need python3-venv

# These come first, so that nobody waits for a build to learn what is missing.
need-for-test-all:
	@.ci/need postgresql pgbouncer mysql-server mariadb-server vault
	@.ci/need openssl chromium nginx nodejs python3-venv git util-linux curl jq

need-for-optimised:
	@.ci/need nodejs postgresql

need-for-bench:
	@.ci/need nodejs git nginx wrk sqlite3 postgresql python3-venv

$(PACKAGES): end2end/package.json end2end/package-lock.json | need-node
	npm --prefix end2end ci

# The copy is made last, so a half-made environment is made again.
define make-venv
python3 -m venv --clear $(@D)
$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
cp $< $@
endef

$(VENV): end2end/mcp/python/requirements.txt | need-python
	$(make-venv)

# These two have environments of their own, because they need older versions of `mcp`.
$(LANGCHAIN): end2end/mcp/langchain/requirements.txt | need-python
	$(make-venv)

$(OLD_PYTHON): end2end/mcp/old-python/requirements.txt | need-python
	$(make-venv)

# An environment each, because they need different major versions of `mcp`.
target/peers/%/requirements.txt: end2end/bench/peers/%.txt | need-python
	$(make-venv)

.PHONY: dist test lint lint-go lint-generated lint-scripts interop interop-tools bench generate bundles promises long race fuzz

TOOLS := $(CURDIR)/.tools
INSTALL := tools/interop/install.sh
SQLC_CONFIGS = $(shell git ls-files '*sqlc.yaml')
BENCHES ?= $(notdir $(patsubst %/main.go,%,$(wildcard tools/bench/*/main.go)))
RACE ?= ./internal/budget ./internal/fetch ./internal/guard ./internal/lend ./internal/route ./internal/throttle ./internal/wait \
	./kalam/worker ./soma/internal/frames ./soma/internal/intake ./soma/internal/web ./soma/internal/season/queue \
	./arcade/internal/catalog ./arcade/internal/host ./arcade/internal/live ./arcade/internal/socket ./arcade/pay/... \
	./cmd/rung/internal/inorder ./cmd/rung/internal/node

# Unit, property, CLI and end-to-end tests. Needs only Go and Postgres.
test:
	go test -timeout 15m ./...

lint: lint-go lint-generated

lint-go:
	$(INSTALL) lint
	GOGC=400 GOMEMLIMIT=4GiB $(TOOLS)/bin/golangci-lint run ./...
	go run ./tools/nogame

# Whatever is generated or built and then committed must match its source.
lint-generated:
	$(INSTALL) lint
	for config in $(SQLC_CONFIGS); do $(TOOLS)/bin/sqlc diff -f $$config || exit 1; done
	go run ./tools/bundles -check

# Python and JavaScript. Their linters come with the interop tools.
lint-scripts: interop-tools
	$(TOOLS)/py/bin/ruff check .
	$(TOOLS)/py/bin/ruff format --check .
	$(TOOLS)/py/bin/mypy
	$(TOOLS)/node/node_modules/.bin/eslint
	for config in $(shell git ls-files "*tsconfig.json"); do $(TOOLS)/node/node_modules/.bin/tsc -p $$config || exit 1; done

generate:
	$(INSTALL) lint
	for config in $(SQLC_CONFIGS); do $(TOOLS)/bin/sqlc generate -f $$config || exit 1; done
	go generate ./...

bundles:
	go run ./tools/bundles

# Adds what is new to the records of what programs and stored data rely on.
promises:
	RUNG_PROMISE=1 go test -count 1 -run Promised ./cmd/...

interop-tools:
	$(INSTALL) python node rust rust-wasi wasm-tools

# Others' software against ours. Needs Chromium and qemu-user too: see .ci/run.
interop: interop-tools lint-scripts
	go test -tags interop,wasmtime -timeout 30m -run '^TestInterop' $(shell git grep -l '^//go:build.*interop' -- '*_test.go' | xargs dirname | sort -u | sed 's|^|./|')
	go test -tags wasmtime ./runtime/sandbox ./runtime/internal/javascript

# What is too slow for every change: installing, upgrading, and the long forms of tests.
long: interop-tools
	RUNG_LONG=1 go test -tags interop,wasmtime -timeout 2h -v -run 'Installed|UpgradeFrom|Chaos|EnginesAgree|HonestPace|CompiledStarters|OnEveryMachine' -p 1 ./cmd/rung ./cmd/rung/internal/starter ./cartridge/kit/internal/conform ./soma/internal/season/schedule

# The race detector, on the packages whose goroutines share things. `make race RACE=./...` takes all.
race:
	go test -race -timeout 1h $(RACE)
	go test -race -run Shelf ./kalam

fuzz:
	tools/fuzz.sh

# Ratios beside peers. `make bench BENCHES=sandbox` runs one of tools/bench.
bench: interop-tools
	for bench in $(BENCHES); do echo "== $$bench"; go run -tags bench ./tools/bench/$$bench || exit 1; done

# Archives for each system, in dist/.
dist:
	tools/dist.sh

DATA ?= ../shared/data
TESTFLAGS ?=
MODEL ?= default

.PHONY: build tools test lint conformance bench eval soak

build:
	CGO_ENABLED=0 go build -trimpath -o bin/chief ./cmd/chief

tools:
	scripts/tools.sh syncthing claude codex tmux actionlint systemd-analyze dovecot radicale task mcp-server-memory telegram-test-api chromium

# Property tests are seeded; RAPID_SEED=0 picks a new seed.
test: export RAPID_SEED ?= 1
test: tools
	go test -count=1 -timeout 14m $(TESTFLAGS) ./...

lint:
	scripts/tools.sh golangci-lint
	test -z "$$(gofmt -l cmd internal e2e bench eval | tee /dev/stderr)"
	go vet -tags conformance ./...
	.tools/bin/golangci-lint run

conformance:
	DATA=$(abspath $(DATA)) go test -count=1 -v -tags conformance -run Conformance ./e2e

bench: build
	scripts/tools.sh rg qmd tmux claude codex
	go run ./bench $(BENCH)

# Spends real tokens, on a model in your own config.
eval:
	go run ./eval -model $(MODEL)

soak: tools
	SYNC_ROUNDS=500 go test -count=1 -timeout 2h -v -run Soak ./e2e

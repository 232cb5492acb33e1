DATA ?= ../shared/data
TESTFLAGS ?=
MODEL ?= default
SEEDS ?= 100
FUZZTIME ?= 1m

# Tests, lint and releases then share one build cache.
export GOFLAGS += -trimpath
ifeq ($(findstring -race,$(TESTFLAGS)),)
export CGO_ENABLED = 0
endif

.PHONY: build tools test lint conformance bench eval soak fuzz release reference

build:
	go build -o bin/chief ./cmd/chief

tools:
	scripts/tools.sh syncthing claude codex tmux actionlint systemd-analyze dovecot radicale task mcp-server-memory telegram-test-api chromium secret-tool \
		git-lfs chief-912b69c

# Property tests are seeded; RAPID_SEED=0 picks a new seed.
test: export RAPID_SEED ?= 1
test: tools
	go test -count=1 -timeout 18m $(TESTFLAGS) ./...

lint:
	scripts/tools.sh golangci-lint
	test -z "$$(gofmt -l cmd internal e2e bench eval | tee -a /dev/stderr)"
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
	PRIVACY_SEEDS=$(SEEDS) SYNC_ROUNDS=500 KILLS=500 MONTH_SEEDS=$(SEEDS) go test -count=1 -timeout 4h -v -run 'Soak|Month' ./e2e

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

release:
	scripts/release.sh dist darwin/amd64 darwin/arm64 linux/amd64 linux/arm64

# Rewrites the command reference from the commands' own help.
reference:
	UPDATE=1 go test ./internal/surface/cli -run Reference

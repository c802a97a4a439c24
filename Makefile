# `make run` and `make test` need only Go and make. docs/developing.md describes the rest.
export CGO_ENABLED = 0
LINT_VERSION = 2.12.2

.PHONY: run build test tools lint generate games bench dist soak

run: build
	@bin/tilecast serve $(if $(GAMES),--games "$$GAMES") $(if $(filter-out 0,$(LAN)),--lan)

build:
	go build -o bin/tilecast ./cmd/tilecast

test:
	@sh tools/test.sh

lint:
	@sh tools/test.sh lint

tools: bin/golangci-lint
	npm ci --prefix webclient --no-audit --no-fund

bin/golangci-lint:
	GOBIN="$$PWD/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

generate:
	sh tools/generate.sh go .
	sh tools/generate.sh typescript .

games:
	$(MAKE) -C emuagent/mrp/demo

bench:
	go run ./cmd/internal/bench $(if $(GAMES),"$$GAMES")
	go test ./emuagent -count=1 -v -run '^TestDelay$(if $(GAMES),,$$)' -delays $(if $(GAMES),-games "$$(realpath "$$GAMES")")

dist:
	GOFLAGS=-trimpath go run ./cmd/internal/dist dist

soak:
	go test ./cmd/internal/e2e/faults -count=1 -v -timeout 60m -run '^TestSoak$$' -soak 30m $(if $(GAMES),-games "$$(realpath "$$GAMES")")

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
GOLANGCI := .tools/golangci-lint-v2.15.0
NPM_BIN := test/node_modules/.bin
PACKAGES := ./... ./example/... ./test/...
FUZZTIME ?= 10m

.PHONY: test lint bench fuzz programs

# One package at a time: browser and load tests should not compete for cores.
test: programs test/node_modules
	GOWORK=off go test ./...
	GOWORK=off go test -race ./...
	go test -race -p 1 -timeout 30m $(PACKAGES)

lint: $(GOLANGCI) test/node_modules
	go vet $(PACKAGES)
	$(GOLANGCI) run $(PACKAGES)
	cd example && go tool templ generate -check && go tool templ generate -check -path ../test/fixtures/htmxapp
	$(NPM_BIN)/biome ci --error-on-warnings .
	$(NPM_BIN)/tsc -p test

bench: programs
	go run ./test/bench

fuzz:
	go test ./test/conformance -run '^$$' -fuzz FuzzJSON -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./test/conformance -run '^$$' -fuzz FuzzScanner -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./middleware -run '^$$' -fuzz FuzzForm -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./middleware -run '^$$' -fuzz FuzzPairs -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./internal/plan -run '^$$' -fuzz FuzzPattern -fuzztime $(FUZZTIME) -fuzzminimizetime 1s

# Each of these is a Debian package of the same name. The race detector needs gcc.
programs:
	@missing=$$(for p in $(if $(CHROMIUM),,chromium) redis-server npm gcc git; do command -v $$p >/dev/null || echo $$p; done); \
	if [ -n "$$missing" ]; then \
		$(SUDO) apt-get update -q && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qy $$missing; \
	fi

test/node_modules: test/package-lock.json | programs
	npm ci --prefix test --no-audit --no-fund
	touch $@

$(GOLANGCI):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv .tools/golangci-lint $@

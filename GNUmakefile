ADDRESS ?= localdomain/provider/cloudstack
VERSION ?= 0.2.0
# What to test, and further flags for go test, such as TESTARGS='-run Offering -v'.
TEST ?= ./...
TESTARGS ?=
# RACE=1 tests with the race detector, in the provider's own process too.
RACE ?=

BINARY := terraform-provider-cloudstack$(shell go env GOEXE)
PLUGINS := $(HOME)/.terraform.d/plugins/$(ADDRESS)/$(VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)
race := $(if $(RACE),-race)
# Binaries without debug information link in half the time.
quick := -ldflags="-s -w"
tested := $(CURDIR)/bin$(if $(RACE),/race)
# A tool from PATH, or else from its Go module.
tool = $(or $(shell command -v $(1)),go run $(2))

.PHONY: build install test testacc lint generate docs demo bench fuzz sweep dist

build:
	go build -o bin/$(BINARY) .

install: build
	mkdir -p "$(PLUGINS)"
	rm -f "$(PLUGINS)"/terraform-provider-cloudstack*
	cp bin/$(BINARY) "$(PLUGINS)/terraform-provider-cloudstack_v$(VERSION)$(shell go env GOEXE)"
	@echo 'Installed as source = "$(ADDRESS)", version $(VERSION), in $(PLUGINS)'
	@echo 'Where an earlier build of this version was used, delete .terraform.lock.hcl before init.'

test:
	TF_ACC= go test $(race) $(quick) -vet=off $(TEST) $(TESTARGS)

# Packages take turns on a real cloud, so that their instances fit.
testacc:
	go build $(race) $(quick) -o "$(tested)/$(BINARY)" .
	cli=$$(scripts/cli.sh) && TF_ACC=1 TF_ACC_TERRAFORM_PATH="$$cli" CLOUDSTACK_TEST_PROVIDER_DIR="$(tested)" GORACE="atexit_sleep_ms=0 halt_on_error=1" \
		go test $(race) $(quick) -vet=off -count=1 -timeout 120m -parallel 4 $(if $(CLOUDSTACK_API_URL),-p 1) $(TEST) $(TESTARGS)

# golangci-lint includes go vet.
lint:
	$(call tool,golangci-lint,github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2) run ./...

generate:
	go generate ./cloudstack/internal/api

docs: generate build
	scripts/docs.sh

demo: build
	scripts/demo.sh

# Each job also runs with the provider of the commit BASELINE, and some with a provider that does nothing.
BASELINE ?= 18a7818
bench: build
	go build -o bin/cloudstack-empty ./cloudstack/cmd/cloudstack-empty
	source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && git archive $(BASELINE) | tar -x -C "$$source" && \
		go build -C "$$source" -o "$(CURDIR)/bin/baseline" .
	cli=$$(scripts/cli.sh) && TF_ACC=1 TF_ACC_TERRAFORM_PATH="$$cli" CLOUDSTACK_API_URL= \
		go test ./cloudstack/internal/testing/speed -run '^$$' -bench . -benchtime 1x -timeout 120m $(TESTARGS) \
		-baseline "$(CURDIR)/bin/baseline" -empty "$(CURDIR)/bin/cloudstack-empty"

fuzz:
	scripts/fuzz.sh

sweep:
	go run ./cloudstack/cmd/cloudstack-sweep $(SWEEPARGS)

# ONLY=linux_amd64 builds that platform alone.
dist:
	VERSION=$(VERSION) ONLY=$(ONLY) $(call tool,goreleaser,github.com/goreleaser/goreleaser/v2@v2.11.2) release --snapshot --clean --skip=publish
	cp scripts/registry-manifest.json dist/terraform-provider-cloudstack_$(VERSION)_manifest.json

LINT_VERSION := v2.15.0
LINT := .tools/$(LINT_VERSION)/golangci-lint

TEST_PACKAGES := clang-19 libomp-19-dev libclang-rt-19-dev g++ cmake meson ninja-build autoconf automake chromium \
	openmpi-bin libopenmpi-dev mpich libmpich-dev libmetis-dev libsimgrid-dev
BENCH_PACKAGES := clang-19 libpolly-19-dev libomp-19-dev libopenblas-dev g++ libadolc-dev \
	openmpi-bin libopenmpi-dev libmetis-dev libsimgrid-dev time

.PHONY: all demo test lint bench clean test-tools bench-tools

all:
	go build -o bin/heddle ./cmd/heddle
	ln -sf heddle bin/heddle-cc

demo: all
	bin/heddle check examples/markov.c -- -O2 -march=native

test: test-tools
	go test ./...

lint: $(LINT)
	go vet ./...
	$(LINT) run

bench: all bench-tools
	go run ./bench $(BENCHFLAGS)

clean:
	rm -rf bin .tools

test-tools:
	@.ci/install-packages $(TEST_PACKAGES)

bench-tools:
	@.ci/install-packages $(BENCH_PACKAGES)

$(LINT):
	@echo "Installing golangci-lint $(LINT_VERSION) into $(@D)"
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

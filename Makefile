PREFIX := /usr/local
ROOT = $(DESTDIR)$(PREFIX)
ZSH_FOLDER = share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

LINT_VERSION := v2.15.0
LINT := .tools/$(LINT_VERSION)/golangci-lint
NVCC := $(or $(shell command -v nvcc),.tools/cuda/bin/nvcc)
# CI asks for nvcc first, and so leaves out nothing.
CAN_HAVE_NVCC := $(or $(wildcard $(NVCC)),$(shell command -v micromamba))
# go test goes by the first pattern that matches at all, so the one for subtests is last.
CUDA_TESTS := TestDeviceFaults|TestTheManual|TestSkeletonsWhenADeviceFails|/^cuda

TEST_PACKAGES := gfortran clang-19 libomp-19-dev libclang-rt-19-dev g++ cmake meson ninja-build autoconf automake chromium \
	openmpi-bin libopenmpi-dev mpich libmpich-dev libmetis-dev libsimgrid-dev pocl-opencl-icd oclgrind groff-base
BENCH_PACKAGES := gfortran clang-19 libpolly-19-dev libomp-19-dev libopenblas-dev g++ libadolc-dev \
	openmpi-bin libopenmpi-dev libmetis-dev libsimgrid-dev time

.PHONY: all install uninstall package demo test lint bench gpu gpu-folder clean nvcc test-tools bench-tools

all:
	go build -o bin/heddle ./cmd/heddle
	ln -sf heddle bin/heddle-cc
	ln -sf heddle bin/heddle-fc

# GOARCH=arm64 makes these for that processor.
install:
	go build $(BUILDFLAGS) -ldflags=-s -o bin/install/heddle ./cmd/heddle
	GOARCH= go run $(BUILDFLAGS) ./cmd/heddle manual >bin/install/heddle.1
	install -D bin/install/heddle "$(ROOT)/bin/heddle"
	install -Dm644 bin/install/heddle.1 "$(ROOT)/share/man/man1/heddle.1"
	for link in heddle-cc heddle-fc; do ln -sf heddle "$(ROOT)/bin/$$link" && ln -sf heddle.1 "$(ROOT)/share/man/man1/$$link.1" || exit; done
	install -Dm644 packaging/heddle.bash "$(ROOT)/share/bash-completion/completions/heddle"
	install -Dm644 packaging/heddle.zsh "$(ROOT)/$(ZSH_FOLDER)/_heddle"
	install -Dm644 packaging/heddle.fish "$(ROOT)/share/fish/vendor_completions.d/heddle.fish"
	install -Dm644 -t "$(ROOT)/share/doc/heddle" README.md CHANGELOG.md LICENSE
	install -Dm644 -t "$(ROOT)/share/doc/heddle/docs" docs/*
	install -Dm644 -t "$(ROOT)/share/doc/heddle/examples" examples/markov.c

uninstall:
	cd "$(ROOT)" && rm -rf bin/heddle bin/heddle-[cf]c share/man/man1/heddle.1 share/man/man1/heddle-[cf]c.1 share/doc/heddle \
		share/bash-completion/completions/heddle $(ZSH_FOLDER)/_heddle share/fish/vendor_completions.d/heddle.fish

package:
	rm -rf bin/tree
	CGO_ENABLED=0 $(MAKE) install DESTDIR=bin/tree PREFIX=/usr BUILDFLAGS='-trimpath -buildvcs=auto'
	packaging/package bin/tree bin
	rm -r bin/tree

demo: all
	bin/heddle check examples/markov.c -- -O2 -march=native

test: test-tools
	go test -timeout 1h ./...$(if $(CAN_HAVE_NVCC),, -skip '$(CUDA_TESTS)')
	@$(if $(CAN_HAVE_NVCC),,echo "CUDA was not tested: that needs nvcc on the path or micromamba to install it.")

lint: $(LINT)
	go vet ./...
	$(LINT) run

bench: all bench-tools
	go run ./bench $(BENCHFLAGS)

gpu: gpu-folder
	bin/gpu/run

# It can be copied to a machine that has neither Go nor a network.
gpu-folder:
	rm -rf bin/gpu && mkdir -p bin/gpu
	tar -cf - bench/programs bench/gpu bench/probe test/testdata testdata | tar -xf - -C bin/gpu
	mv bin/gpu/bench/gpu/run bin/gpu
	go build -ldflags=-s -o bin/gpu/heddle ./cmd/heddle
	go build -ldflags=-s -o bin/gpu/run-bench ./bench
	go build -ldflags=-s -o bin/gpu/run-skel-bench ./bench/skel
	go test -ldflags=-s -c -o bin/gpu/test/run-tests ./test
	test/testdata/skel/outside bin/gpu/heddle bin/gpu/outside
	CGO_ENABLED=0 go test -C bin/gpu/outside -ldflags=-s -c -o ../test/run-skel-tests
	rm -r bin/gpu/outside

clean:
	rm -rf bin .tools

nvcc: $(NVCC)

test-tools: $(if $(CAN_HAVE_NVCC),nvcc)
	@.ci/install-packages $(TEST_PACKAGES)

bench-tools:
	@.ci/install-packages $(BENCH_PACKAGES)

$(LINT):
	@echo "Installing golangci-lint $(LINT_VERSION) into $(@D)"
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

.tools/cuda/bin/nvcc:
	@command -v micromamba >/dev/null || { echo "The tests need nvcc on the path, or micromamba to install it." >&2; exit 1; }
	@echo "Installing nvcc into .tools/cuda, with micromamba"
	micromamba create -y -q -p "$(CURDIR)/.tools/cuda" -c conda-forge cuda-version=13.0 cuda-nvcc-tools \
		cuda-nvcc-dev_linux-64 cuda-nvvm-impl cuda-cudart-dev cuda-cccl cuda-nvrtc-dev

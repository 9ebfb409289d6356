LINT_VERSION := v2.15.0
LINT := .tools/$(LINT_VERSION)/golangci-lint
NVCC := $(or $(shell command -v nvcc),.tools/cuda/bin/nvcc)

TEST_PACKAGES := gfortran clang-19 libomp-19-dev libclang-rt-19-dev g++ cmake meson ninja-build autoconf automake chromium \
	openmpi-bin libopenmpi-dev mpich libmpich-dev libmetis-dev libsimgrid-dev pocl-opencl-icd oclgrind
BENCH_PACKAGES := gfortran clang-19 libpolly-19-dev libomp-19-dev libopenblas-dev g++ libadolc-dev \
	openmpi-bin libopenmpi-dev libmetis-dev libsimgrid-dev time

.PHONY: all demo test lint bench gpu gpu-folder clean test-tools bench-tools

all:
	go build -o bin/heddle ./cmd/heddle
	ln -sf heddle bin/heddle-cc
	ln -sf heddle bin/heddle-fc

demo: all
	bin/heddle check examples/markov.c -- -O2 -march=native

test: test-tools
	go test -timeout 19m ./...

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

test-tools: $(NVCC)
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

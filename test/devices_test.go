package test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"heddle/internal/compile"
)

var realGPU = flag.Bool("gpu", false, "run CUDA on this machine's first GPU, and not on the emulator")

func deviceKinds() []compile.Target {
	if *realGPU {
		return []compile.Target{compile.CUDA}
	}
	return []compile.Target{compile.OpenCL, compile.CUDA}
}

func everyDeviceCount(kind compile.Target) []setting {
	return []setting{forced(1).onDevices(kind, 1), forced(1).onDevices(kind, 2)}
}

// exactMath returns the flags under which a device must give the host's bits.
func exactMath() []string {
	return []string{"-ffp-contract=off", "-D_DEFAULT_SOURCE", "-include", "testdata/devices/exact_math.h"}
}

func emulatorFile(name string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", "emulator", name)) // It fails only with no working directory.
	return path
}

// realNVCC returns the one that make has installed, or else the one on the path.
func realNVCC() (string, error) {
	if path, err := filepath.Abs("../.tools/cuda/bin/nvcc"); err != nil || exec.Command(path, "--version").Run() == nil {
		return path, err
	}
	return exec.LookPath("nvcc")
}

// emulatorEnv returns what the stand-in for nvcc needs.
var emulatorEnv = sync.OnceValue(func() []string {
	nvcc, _ := realNVCC() // The stand-in then fails.
	if *realGPU {
		return nil
	}
	return []string{"HEDDLE_NVCC=" + emulatorFile("nvcc"), "EMULATED_NVCC=" + nvcc, "EMULATED_LIBRARIES=" + sharedDir}
})

var buildEmulatedDriver = sync.OnceValue(func() error {
	nvcc, err := realNVCC()
	if err != nil {
		return err
	}
	// nvcc knows where cuda.h is, and hands C to gcc.
	object := filepath.Join(sharedDir, "driver.o")
	_, err = execute(buildTimeout, nil, nvcc, "-c", "-Xcompiler=-fPIC,-Wall,-Werror", emulatorFile("driver.c"), "-o", object)
	if err == nil {
		_, err = execute(buildTimeout, nil, "gcc", "-shared", object, "-o", filepath.Join(sharedDir, "libcuda.so.1"))
	}
	return err
})

// deviceEnv returns the environment in which a program finds so many devices, whatever the machine has.
func deviceEnv(kind compile.Target, count int) ([]string, error) {
	if kind == compile.CUDA && *realGPU {
		// One GPU can stand for several.
		return []string{"HEDDLE_DEVICE=cuda:0" + strings.Repeat(",0", count-1)}, nil
	}
	if kind == compile.CUDA {
		return []string{"LD_LIBRARY_PATH=" + sharedDir, "EMULATED_DEVICES=" + strconv.Itoa(count)}, buildEmulatedDriver()
	}
	// PoCL would otherwise compile each kernel again for each shape of its grid.
	return []string{
		"OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "POCL_DEVICES=" + strings.TrimSpace(strings.Repeat("pthread ", count)),
		"POCL_CACHE_DIR=" + sharedDir, "POCL_WORK_GROUP_SPECIALIZATION=0", "POCL_WORK_GROUP_METHOD=loops",
	}, nil
}

func eachDeviceKind(t *testing.T, test func(*testing.T, heddle)) {
	t.Parallel()
	for _, kind := range deviceKinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, heddle{device: kind})
		})
	}
}

func TestBenchmarksMatchGCCOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		h.checkFolder(t, "../bench/programs", map[string]string{
			"acoustic_wave_2d": "propagate", "adam_optimizer": "train", "conduction_3d": "simulate", "conv_layer": "forward", "dense_layer": "forward",
			"fdtd_with_probes": "simulate", "gram_matrix": "gram", "matmul_double": "matmul", "matmul_float": "matmul", "min_plus": "square",
			"nbody": "main", "periodic_heat_2d": "diffuse", "tensor_contraction": "add_ladder", "triangular_product": "correlate",
		}, func(dir, source string) (output, error) {
			_, got, err := h.matchesGCC(dir, append(exactMath(), "-O2", "-march=native", "-DBENCH_SMALL", source), everyDeviceCount(h.device)...)
			return got, err
		})
	})
}

func TestHazardsMatchGCCOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		accelerated := acceleratedHazards()
		for _, onHost := range []string{"callback-with-side-effect", "callee-reaches-past-its-row", "complex-folded-constants"} {
			delete(accelerated, onHost)
		}
		h.checkFolder(t, "../testdata/hazards", accelerated, func(dir, source string) (output, error) {
			args := []string{"-O2", "-march=native", source}
			// A program that does not include math.h may use its names.
			if text, _ := os.ReadFile(source); strings.Contains(string(text), "<math.h>") {
				args = append(args, exactMath()...)
			}
			_, got, err := h.matchesGCC(dir, args, everyDeviceCount(h.device)...)
			return got, err
		})
	})
}

func TestKernelsHappenOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		eachCase(t, "testdata/devices", func(t *testing.T, source string) {
			flags := []string{"-O2", "-march=native"}
			_, got, err := h.matchesGCC(t.TempDir(), append([]string{source}, flags...), append([]setting{unforced().onDevices(h.device, 1)}, everyDeviceCount(h.device)...)...)
			if err != nil {
				t.Fatal(err)
			}
			h.checkExpectations(t, source, flags, got)
		})
	})
}

func TestStencilMovesEachArrayOnceOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		_, got, err := h.matchesGCC(t.TempDir(), []string{"-O2", "testdata/devices/stencil.c"}, forced(1).onDevices(h.device, 1))
		// v's interior is written before it is read, so one array goes in and two come out.
		const array = 100 * 100 * 8
		if moved := got.bytesMoved(); err != nil || moved < 2*array || moved > 3*array || !strings.Contains(got.stderr, "calls=100 ran=100") {
			t.Errorf("%d bytes moved in\n%s\n%v", moved, got.stderr, err)
		}
	})
}

func TestOpenMPMatchesGCCOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		source, flags := "testdata/devices/openmp/constructs.c", []string{"-O2", "-march=native", "-fopenmp"}
		_, got, err := h.matchesGCC(t.TempDir(), append([]string{source}, flags...), unforced().onDevices(h.device, 1), forced(3).onDevices(h.device, 1), forced(2).onDevices(h.device, 2))
		if err != nil {
			t.Fatal(err)
		}
		h.checkExpectations(t, source, flags, got)
	})
}

// With fused instructions, gcc's own complex products would keep the file from being transformed.
func TestComplexNumbersOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		_, got, err := h.matchesGCC(t.TempDir(), []string{"-O2", "testdata/devices/special/complex.c"}, forced(1).onDevices(h.device, 2))
		if err != nil || !slices.Equal(got.accelerated(), []string{"complex_numbers", "products"}) {
			t.Errorf("%v\n%s", err, got.stderr)
		}
	})
}

func TestRegroupedSumsAreTheSameOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		program, err := h.build(t.TempDir(), "-O2", "-ffast-math", "testdata/devices/special/sums.c")
		if err != nil {
			t.Fatal(err)
		}
		want, err := program.run(forced(1).onDevices(h.device, 1))
		if err == nil {
			_, err = program.expect(want, forced(2).onDevices(h.device, 2), forced(1).onDevices(h.device, 3))
		}
		if err != nil || !slices.Equal(want.accelerated(), []string{"dot", "norm"}) || strings.Contains(want.stdout, "wrong") {
			t.Errorf("%v\n%s%s", err, want.stdout, want.stderr)
		}
	})
}

// The ranks have one device each, share one, or divide three.
func TestRanksShareTheirDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		h.mpi = openMPI
		for _, name := range []string{"kernels", "folds"} {
			source, flags := "testdata/devices/"+name+".c", []string{"-O2", "-march=native"}
			on := func(ranks, devices int) setting { return forced(1).on(openMPI, ranks).onDevices(h.device, devices) }
			_, got, err := h.matchesGCC(t.TempDir(), append([]string{source}, flags...), on(2, 2), on(3, 1), on(2, 3))
			if err != nil || len(got.accelerated()) < 3 {
				t.Fatalf("%s: %v\n%s", name, err, got.stderr)
			}
		}
	})
}

func TestOclgrindFindsNoFault(t *testing.T) {
	t.Parallel()
	sources := []string{"testdata/devices/kernels.c", "testdata/devices/products.c", "testdata/devices/folds.c", "testdata/devices/openmp/constructs.c"}
	if benchmarks, _ := filepath.Glob("../bench/programs/*.c"); *everything {
		sources = append(sources, benchmarks...)
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			program, err := heddle{device: compile.OpenCL}.build(t.TempDir(), "-O2", "-march=native", "-fopenmp", "-DBENCH_SMALL", source)
			if err != nil {
				t.Fatal(err)
			}
			// It exits with 0 whatever it finds.
			log := filepath.Join(t.TempDir(), "log")
			got, err := execute(runTimeout, []string{"HEDDLE_FORCE=1", "HEDDLE_STATS=1"}, "oclgrind", "--data-races", "--check-api", "--log", log, string(program))
			found, _ := os.ReadFile(log) // There is none if no device was opened.
			if got.target = "opencl"; err != nil || len(found) > 0 || len(got.accelerated()) == 0 && strings.HasPrefix(source, "testdata") {
				t.Errorf("%v\n%.3000s%.1000s", err, found, got.stderr)
			}
		})
	}
}

func TestDeviceFaults(t *testing.T) {
	t.Parallel()
	dir, args := t.TempDir(), []string{"-O2", "-ffp-contract=off", "testdata/devices/kernels.c"}
	plain, plainErr := buildWithGCC(dir, args...)
	program, err := heddle{device: compile.CUDA}.build(dir, args...)
	env, envErr := deviceEnv(compile.CUDA, 2)
	if err = errors.Join(plainErr, err, envErr); err != nil {
		t.Fatal(err)
	}
	want, err := plain.run(unforced())
	if err != nil {
		t.Fatal(err)
	}
	run := func(variable string) (output, error) {
		return execute(runTimeout, slices.Concat(env, []string{"HEDDLE_FORCE=1", variable}), string(program))
	}
	for variable, message := range map[string]string{
		"EMULATED_DEVICES=0":     "there is no usable device for cuda",
		"EMULATED_BYTES=0":       "a device has too little memory (cuMemAlloc_v2 returned 2)",
		"EMULATED_BYTES=140000":  "a device has too little memory (cuMemAlloc_v2 returned 2)",
		"HEDDLE_DEVICE=cuda:0,2": "HEDDLE_DEVICE names a device that is not there",
		"HEDDLE_DEVICE=opencl":   "HEDDLE_DEVICE is neither cpu nor cuda, for which the program was built",
		"HEDDLE_DEVICE=cuda:1":   "",
		"HEDDLE_DEVICE=cpu":      "",
	} {
		if message != "" {
			message = fmt.Sprintf("heddle: %s, so the program runs on the CPU\n", message)
		}
		got, err := run(variable)
		if err = cmp.Or(err, difference(want.stdout, got.stdout), difference(message, got.stderr)); err != nil {
			t.Errorf("%s: %v", variable, err)
		}
	}
	if got, err := run("EMULATED_FAULT=1"); err == nil || got.stderr != "heddle: a device has failed: cuStreamSynchronize returned 700\n" {
		t.Errorf("after a fault: %v, %q", err, got.stderr)
	}
}

package test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"heddle/internal/compile"
)

// generatedSkelTests returns a module outside the repository that has the library's tests, for which heddle skel has run.
var generatedSkelTests = sync.OnceValues(func() (string, error) {
	dependOnSources()
	dir := filepath.Join(sharedDir, "outside")
	_, err := execute(goTimeout, nil, "testdata/skel/outside", heddleBinary, dir)
	return dir, err
})

func buildSkelTests(name, variable string, flags ...string) (string, error) {
	dir, err := generatedSkelTests()
	if path := filepath.Join(dir, name); err == nil {
		_, err = execute(goTimeout, []string{variable}, "go", slices.Concat([]string{"test", "-C", dir, "-c", "-o", path}, flags)...)
		return path, err
	}
	return "", err
}

// skelTests returns the program that HEDDLE_TEST_SKEL names, or else a new one, built without cgo.
var skelTests = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("HEDDLE_TEST_SKEL"); path != "" {
		return path, nil
	}
	return buildSkelTests("plain.test", "CGO_ENABLED=0")
})

// buildEmulatedNVRTC puts it beside the emulated driver.
var buildEmulatedNVRTC = sync.OnceValue(func() error {
	nvcc, err := realNVCC()
	object, toolkit := filepath.Join(sharedDir, "nvrtc.o"), filepath.Dir(filepath.Dir(nvcc))
	if err == nil {
		_, err = execute(buildTimeout, nil, nvcc, "-c", "-Xcompiler=-fPIC,-Wall,-Werror", emulatorFile("nvrtc.c"), "-o", object)
	}
	link := []string{"-shared", object, "-o", filepath.Join(sharedDir, "libnvrtc.so")}
	for _, folder := range []string{"/lib", "/lib64"} {
		link = append(link, "-L"+toolkit+folder, "-Wl,-rpath,"+toolkit+folder)
	}
	if err == nil {
		_, err = execute(buildTimeout, nil, "gcc", append(link, "-Wl,--no-as-needed", "-lnvrtc")...)
	}
	return err
})

// runSkelTests runs those that match a pattern, with every job forced onto the devices.
func runSkelTests(t *testing.T, build func() (string, error), pattern string, kind compile.Target, devices int, more ...string) output {
	t.Helper()
	program, buildErr := build()
	env, err := deviceEnv(kind, devices)
	if kind == compile.CUDA && !*realGPU {
		env = append(env, "EMULATED_BUILD="+emulatorFile("build"), "EMULATED_SOURCES="+t.TempDir(), "EMULATED_LIBRARIES="+sharedDir)
		err = errors.Join(err, buildEmulatedNVRTC())
	}
	if err = errors.Join(err, buildErr); err != nil {
		t.Fatal(err)
	}
	always := []string{"HEDDLE_DEVICE=" + string(kind), "HEDDLE_STRICT=1", "HEDDLE_FORCE=1", "HEDDLE_STATS=1", "XDG_CACHE_HOME=" + filepath.Join(sharedDir, "skel")}
	got, err := execute(goTimeout, slices.Concat(always, env, more), program, "-test.v", "-test.timeout=5m", "-test.run", pattern)
	if err != nil || !strings.Contains(got.stdout, "--- PASS") {
		t.Fatalf("%s on %d of %s: %.300v\n%.4000s", pattern, devices, kind, err, got.stdout)
	}
	return got
}

func TestSkeletonsOnDevices(t *testing.T) {
	eachDeviceKind(t, func(t *testing.T, h heddle) {
		for _, devices := range []int{1, 3} {
			got := runSkelTests(t, skelTests, "Anywhere", h.device, devices)
			if onCPU := regexp.MustCompile(`.*target=cpu .*elements=[1-9].*`).FindString(got.stderr); onCPU != "" {
				t.Errorf("the CPU has done a job: %s", onCPU)
			}
			for _, job := range []string{"map", "zip", "gather", "generate", "stencil", "filter", "reduce", "scan"} {
				if !regexp.MustCompile(fmt.Sprintf(`skel %s\(\S* target=%s devices=%d `, job, h.device, devices)).MatchString(got.stderr) {
					t.Errorf("no %s has run on %d devices", job, devices)
				}
			}
		}
		runSkelTests(t, skelTests, "OneDevice|AreErrors|LeakIn|Cancelled", h.device, 1)
		if again := runSkelTests(t, skelTests, "AnywhereMatrices", h.device, 1); again.total("compiled") != 0 || again.bytesMoved() == 0 {
			t.Errorf("a second run has compiled kernels, or used none:\n%s", again.stderr)
		}
	})
}

func TestSkeletonsOnTheCPU(t *testing.T) {
	t.Parallel()
	program, err := skelTests()
	if err != nil {
		t.Fatal(err)
	}
	got, err := execute(runTimeout, []string{"HEDDLE_DEVICE=cpu", "HEDDLE_STATS=1"}, program, "-test.skip", "Device|Skewed")
	if fused := "skel reduce(map(map(_,square),low),addFloats) target=cpu loops=1 generated=1 "; err != nil || !strings.Contains(got.stderr, fused) {
		t.Errorf("%.300v\n%.4000s", err, got.stdout)
	}
}

func TestSkeletonsHaveNoRace(t *testing.T) {
	t.Parallel()
	racing := sync.OnceValues(func() (string, error) { return buildSkelTests("race.test", "CGO_ENABLED=1", "-race") })
	runSkelTests(t, racing, "Concurrently|Streams", compile.OpenCL, 2)
	runSkelTests(t, racing, "Concurrently|Stream|Farm|ComputedOnce|Folds|Sorts$/^$|Elementwise", compile.OpenCL, 1, "HEDDLE_DEVICE=cpu")
}

// Oclgrind cannot run the marks that restrict leaves in inlined code.
func TestOclgrindFindsNoFaultInSkeletons(t *testing.T) {
	t.Parallel()
	got := runSkelTests(t, skelTests, "Concurrently|Matrices", compile.OpenCL, 1,
		"OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so", "OCLGRIND_DATA_RACES=1", "OCLGRIND_CHECK_API=1", "OCLGRIND_BUILD_OPTIONS=-Drestrict=")
	if regexp.MustCompile(`Oclgrind|Work-?item|Kernel:|Entity:`).MatchString(got.stderr) {
		t.Errorf("%.3000s", got.stderr)
	}
}

func TestSkeletonsWhenADeviceFails(t *testing.T) {
	t.Parallel()
	runSkelTests(t, skelTests, "FailedDevice", compile.CUDA, 1, "EMULATED_FAULT=1")
	for variable, message := range map[string]string{"EMULATED_BYTES=20000": "too little memory", "EMULATED_DEVICES=0": "no usable device"} {
		if got := runSkelTests(t, skelTests, "Concurrently", compile.CUDA, 1, "HEDDLE_STRICT=0", variable); strings.Count(got.stderr, message) != 1 {
			t.Errorf("%s:\n%s", variable, got.stderr)
		}
	}
}

func TestSkeletonExamples(t *testing.T) {
	t.Parallel()
	dependOnSources()
	dir := t.TempDir()
	env, err := deviceEnv(compile.OpenCL, 1)
	_, checkErr := execute(goTimeout, nil, heddleBinary, "skel", "--check", "../examples/...", "../bench/skel")
	_, buildErr := execute(goTimeout, nil, "go", "build", "-o", dir, "../examples/skel/...")
	if err = errors.Join(err, checkErr, buildErr); err != nil {
		t.Fatal(err)
	}
	env = append(env, "HEDDLE_STRICT=1", "HEDDLE_FORCE=1", "HEDDLE_STATS=1", "XDG_CACHE_HOME="+filepath.Join(sharedDir, "skel"))
	for script, want := range map[string]string{
		"./life -side 300 -steps 100":                "generation 100: 121 alive\n",
		"./sort -points 100000":                      "quartiles 0.56 0.80 0.98\n",
		"./mandelbrot -width 200":                    "\x89PNG",
		"./mandelbrot -width 200 | ./blur -radius 3": "\x89PNG",
	} {
		run := func(device string) output {
			got, err := execute(runTimeout, append(env, "HEDDLE_DEVICE="+device), "sh", "-c", `cd "$0" && `+script, dir)
			if err != nil || !strings.HasPrefix(got.stdout, want) {
				t.Errorf("%s on %s: %v\n%.100q", script, device, err, got.stdout)
			}
			return got
		}
		if onDevice := run("opencl"); onDevice.stdout != run("cpu").stdout || strings.Contains(onDevice.stderr, "target=cpu") || onDevice.bytesMoved() == 0 {
			t.Errorf("%s differs on a device, or has not run there:\n%.2000s", script, onDevice.stderr)
		}
	}
}

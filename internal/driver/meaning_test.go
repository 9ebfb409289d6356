package driver

import (
	"slices"
	"strings"
	"testing"

	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

// TestOptionsAgreeWithTheHosts reads what the real compilers do from their assembly.
func TestOptionsAgreeWithTheHosts(t *testing.T) {
	const fusable = "double f(double a, double b, double c) { return a * b + c; }"
	const foldable = "double f(double a) { return a + 1234.5 + 0.25; }"
	for _, name := range []string{"gcc", "clang-19"} {
		t.Setenv("HEDDLE_CC", name)
		compiler, err := host.Find()
		if err != nil {
			t.Fatal(err)
		}
		machine, err := compiler.Macros(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		base := "-O2 "
		if machine.Defines("__x86_64__") {
			base += "-mfma "
		}
		for _, flags := range []string{
			"", "-std=c11", "-std=c11 -ffast-math", "-std=c11 -ffp-contract=fast", "-ffp-contract=on", "-ffp-contract=off",
			"-Ofast", "-Ofast -O2", "-Ofast -ffp-contract=off", "-ffp-contract=off -ffast-math", "-ffast-math -fno-fast-math",
			"-ffp-contract=off -funsafe-math-optimizations", "-ffast-math -fno-associative-math", "-fassociative-math",
			"-fassociative-math -fno-signed-zeros -fno-trapping-math",
		} {
			line := gccargs.Parse(strings.Fields(base + flags))
			assembly := func(source string) string {
				text, err := compiler.Output(t.Context(), []byte(source), append(line.Words(), "-S", "-o", "-", "-x", "c", "-")...)
				if err != nil {
					t.Fatal(err)
				}
				return string(text)
			}
			macros, err := compiler.Macros(t.Context(), line.CompileFlags())
			if err != nil {
				t.Fatal(err)
			}
			opts := optionsFor(line, macros)
			if fuses := strings.Contains(assembly(fusable), "fmadd"); opts.Contracts != fuses {
				t.Errorf("%s %s: Contracts is %v, want %v", name, flags, opts.Contracts, fuses)
			}
			code := assembly(foldable)
			if folds := strings.Count(code, "addsd")+strings.Count(code, "fadd") == 1; opts.Reassociates != folds {
				t.Errorf("%s %s: Reassociates is %v, want %v", name, flags, opts.Reassociates, folds)
			}
		}
	}
}

func TestWrapsSigned(t *testing.T) {
	for flags, want := range map[string]bool{"": false, "-fwrapv": true, "-fwrapv -fno-wrapv": false, "-fno-strict-overflow": true} {
		if got := optionsFor(gccargs.Parse(strings.Fields(flags)), nil).WrapsSigned; got != want {
			t.Errorf("%q: got %v, want %v", flags, got, want)
		}
	}
}

func TestGCCMayVectorize(t *testing.T) {
	for flags, want := range map[string]bool{
		"": true, "-O2": true, "-O1": false, "-Os": false, "-O1 -O3": true, "-O1 -ftree-vectorize": true, "-O1 -fopenmp-simd": true,
		"-O2 -fno-tree-vectorize": false, "-O2 -fno-tree-slp-vectorize": true, "-O2 -ftree-slp-vectorize -fno-tree-vectorize": true,
		"-O2 -fno-tree-slp-vectorize -fno-tree-loop-vectorize": false,
	} {
		if got := gccMayVectorize(gccargs.Parse(strings.Fields(flags))); got != want {
			t.Errorf("%q: got %v, want %v", flags, got, want)
		}
	}
}

func TestInheritedFlags(t *testing.T) {
	line := gccargs.Parse(strings.Fields("-Ofast -march=native -fPIC -g -fwrapv -DX -Idir -Wall -std=c89 -flto -MD -lm"))
	kernel, runtime := KernelFlags(line, compile.CPU, false), RuntimeFlags(line)
	for flag, want := range map[string][2]bool{
		"-march=native": {true, true}, "-fPIC": {true, true}, "-g": {true, true}, "-fwrapv": {true, true},
		"-ffast-math": {true, false},
		"-Ofast":      {}, "-DX": {}, "-Idir": {}, "-Wall": {}, "-std=c89": {}, "-flto": {}, "-MD": {}, "-lm": {},
	} {
		if got := [2]bool{slices.Contains(kernel, flag), slices.Contains(runtime, flag)}; got != want {
			t.Errorf("%s reaches kernels and runtime: %v, want %v", flag, got, want)
		}
	}
}

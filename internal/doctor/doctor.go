// Package doctor lists the tools and devices that Heddle finds, and says how to get the others.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"heddle/internal/device"
	"heddle/internal/driver/host"
	"heddle/internal/isl"
	"heddle/internal/terminal"
)

// probe returns what it has found, or an error that says how to get it.
type probe func(context.Context) (string, error)

type need struct {
	name  string
	probe probe
}

// features are what needs go together. Nothing works without the first.
var features = []struct {
	name  string
	needs []need
}{
	{"heddle cc", []need{{"C compiler", compiler(host.Find)}, {"OpenMP", withC(openMP)}, {"binutils", withC(binutils)}, {"isl", solver}}},
	{"heddle fc", []need{{"gfortran", compiler(host.FindFortran)}}},
	{"--target=mpi", []need{{"wrapper", mpiWrapper}, {"launcher", mpiLauncher}, {"METIS", withC(metis)}}},
	{"--target=cuda", []need{{"nvcc", nvcc}, {"devices", devices(device.CUDANames, "it needs a GPU and NVIDIA's driver")}}},
	{"--target=opencl", []need{{"devices", devices(device.OpenCLNames, "install your device's driver, or for the CPU pocl-opencl-icd")}}},
	{"heddle skel", []need{{"Go", goCommand}, {"NVRTC", nvrtc}}},
}

// Run prints the list. It fails only if heddle cc cannot do its job.
func Run(ctx context.Context, w io.Writer) (verdict error) {
	const patience = 20 * time.Second
	paint := terminal.Painter(w)
	for i, feature := range features {
		fmt.Fprintln(w, paint(terminal.Bold, feature.name))
		for _, n := range feature.needs {
			limited, cancel := context.WithTimeout(ctx, patience)
			found, err := n.probe(limited)
			cancel()
			state := paint(terminal.Green, "found  ")
			if err != nil {
				if state, found = paint(terminal.Red, "missing"), err.Error(); i == 0 {
					verdict = errors.New("heddle cc cannot transform loops until it has what is missing")
				}
			}
			fmt.Fprintf(w, "  %s  %-10s  %s\n", state, n.name, strings.Join(strings.Fields(found), " "))
		}
	}
	return verdict
}

// versionLine returns the first line of a tool's answer that has a number in it.
func versionLine(answer []byte, err error) (string, error) {
	for line := range strings.Lines(string(answer)) {
		if strings.ContainsAny(line, "0123456789") && !strings.HasPrefix(line, "Copyright") && !strings.HasPrefix(line, "Built") {
			return line, err
		}
	}
	return string(answer), err
}

func version(ctx context.Context, name string, args ...string) (string, error) {
	return versionLine(exec.CommandContext(ctx, name, args...).Output())
}

func compiler(find func() (host.Compiler, error)) probe {
	return func(ctx context.Context) (string, error) {
		found, err := find()
		if err != nil {
			return "", err
		}
		return versionLine(found.Output(ctx, nil, "--version"))
	}
}

func withC(ask func(context.Context, host.Compiler) (string, error)) probe {
	return func(ctx context.Context) (string, error) {
		found, err := host.Find()
		if err != nil {
			return "", errors.New("it is looked for with the C compiler")
		}
		return ask(ctx, found)
	}
}

func openMP(ctx context.Context, c host.Compiler) (string, error) {
	return c.OpenMPLibrary(ctx, nil, false)
}

func binutils(ctx context.Context, c host.Compiler) (string, error) {
	return versionLine(c.Binutil(ctx, nil, "objcopy", []string{"--version"}))
}

func metis(ctx context.Context, c host.Compiler) (string, error) {
	if !c.HasMETIS(ctx, nil) {
		return "", errors.New("only meshes gain from it: apt-get install libmetis-dev")
	}
	return "metis.h", nil
}

func solver(context.Context) (string, error) {
	_, err := isl.Load()
	return isl.Name, err
}

func mpiWrapper(ctx context.Context) (string, error) {
	flags, err := host.MPIFlags(ctx)
	return strings.Join(append(host.MPIWrapper(), flags.Words()...), " "), err
}

func mpiLauncher(context.Context) (string, error) {
	path, err := exec.LookPath(host.MPILauncher()[0])
	if err != nil {
		return "", fmt.Errorf("heddle check needs %s: install it (apt-get install openmpi-bin), or name yours in HEDDLE_MPIRUN", host.MPILauncher()[0])
	}
	return path, nil
}

func nvcc(ctx context.Context) (string, error) {
	if err := host.FindNVCC(); err != nil {
		return "", err
	}
	command := host.NVCC()
	return version(ctx, command[0], append(command[1:], "--version")...)
}

func devices(list func() ([]string, error), remedy string) probe {
	return func(context.Context) (string, error) {
		names, err := list()
		if err != nil {
			return "", fmt.Errorf("%s (%w)", remedy, err)
		}
		for i, name := range names {
			names[i] = fmt.Sprintf("%d: %s", i, name)
		}
		return strings.Join(names, "; "), nil
	}
}

func goCommand(ctx context.Context) (string, error) {
	found, err := version(ctx, "go", "version")
	if err != nil {
		return "", errors.New("install Go 1.26 or later")
	}
	return found, nil
}

func nvrtc(context.Context) (string, error) {
	found, err := device.NVRTCVersion()
	if err != nil {
		return "", errors.New("only CUDA's devices need it: install the CUDA toolkit, and name its folder in CUDA_HOME")
	}
	return found, nil
}

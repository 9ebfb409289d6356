package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// NVCC returns the command that compiles CUDA: the one that HEDDLE_NVCC names, or else nvcc.
func NVCC() []string { return commandIn("HEDDLE_NVCC", "nvcc") }

// PTXFlags returns nvcc's flags for kernels whose fused operations have been chosen already. The driver finishes them for its device.
func PTXFlags() []string { return []string{"-ptx", "--fmad=false", "-w"} }

// FindNVCC says how to get it, if it is missing.
func FindNVCC() error {
	if _, err := exec.LookPath(NVCC()[0]); err != nil {
		return fmt.Errorf("--target=cuda needs %s: install the CUDA toolkit (apt-get install nvidia-cuda-toolkit), or name it in HEDDLE_NVCC", NVCC()[0])
	}
	return nil
}

// PTX compiles a CUDA source, leaving the result beside it.
func PTX(ctx context.Context, source string) ([]byte, error) {
	command := slices.Concat(NVCC(), PTXFlags(), []string{source, "-o", source + ".ptx"})
	if _, err := capture(exec.CommandContext(ctx, command[0], command[1:]...)); err != nil {
		return nil, err
	}
	return os.ReadFile(source + ".ptx")
}

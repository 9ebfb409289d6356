package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"

	"heddle/internal/driver/gccargs"
)

// MPIWrapper returns the command that compiles against the user's MPI: the one that HEDDLE_MPICC names, or else mpicc.
func MPIWrapper() []string { return commandIn("HEDDLE_MPICC", "mpicc") }

// MPILauncher returns the command that starts a program on some ranks: the one that HEDDLE_MPIRUN names, or else mpirun on two.
func MPILauncher() []string { return commandIn("HEDDLE_MPIRUN", "mpirun -np 2") }

// MPIFlags returns the flags that the wrapper adds to a compiler's.
func MPIFlags(ctx context.Context) (gccargs.Line, error) {
	wrapper := MPIWrapper()
	if _, err := exec.LookPath(wrapper[0]); err != nil {
		return nil, fmt.Errorf("--target=mpi needs %s: install an MPI (apt-get install openmpi-bin libopenmpi-dev), or name its wrapper in HEDDLE_MPICC", wrapper[0])
	}
	shown, err := capture(exec.CommandContext(ctx, wrapper[0], append(wrapper[1:], "-show")...))
	words := gccargs.Split(string(shown))
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("%s -show does not say what flags MPI needs: %w", wrapper[0], cmp.Or(err, os.ErrInvalid))
	}
	return gccargs.Parse(words[1:]), nil
}

package driver

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

const callsMPIWarning = " calls MPI itself, so its loops run on each rank's threads, and are not spread over the ranks"

func startsMPI(name string) bool {
	return name == "MPI_Init" || name == "MPI_Init_thread" || strings.HasPrefix(name, "mpi_init_")
}

var usesMPIModule = regexp.MustCompile(`(?im)^\s*use[\s:]+mpi(_f08)?\b|^[^!\n]*\bmpi_comm_world\b`)

// UsesMPI reports whether the source declares MPI's functions.
func (s *Source) UsesMPI() bool {
	if s.Fortran != nil {
		return usesMPIModule.Match(s.Fortran.Text)
	}
	for token := range ctext.Scan("", s.Text) {
		if startsMPI(token.Text) {
			return true
		}
	}
	return false
}

// withTargetFlags lets the user's sources include MPI's header, as they could under mpicc.
func (s *Session) withTargetFlags(ctx context.Context, line gccargs.Line) (gccargs.Line, error) {
	if !s.Target.HasRanks() {
		return line, nil
	}
	flags, err := host.MPIFlags(ctx)
	for _, flag := range flags {
		if flag.Name == "-I" && len(line.Sources()) > 0 {
			line = slices.Concat(line, gccargs.Parse([]string{"-idirafter", flag.Value}))
		}
	}
	return line, err
}

// METISFlags returns the flags that let the runtime of the ranks partition meshes with METIS, or none if that is not installed.
func (s *Session) METISFlags(ctx context.Context, line gccargs.Line) []string {
	if s.Target.HasDevices() || !s.Host.HasMETIS(ctx, targetFlags(line)) {
		return nil
	}
	return []string{"-DHEDDLE_METIS", "-lmetis"}
}

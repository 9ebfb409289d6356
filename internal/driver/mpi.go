package driver

import (
	"context"
	"slices"

	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

const callsMPIWarning = " calls MPI itself, so its loops run on each rank's threads, and are not spread over the ranks"

func startsMPI(name string) bool { return name == "MPI_Init" || name == "MPI_Init_thread" }

// UsesMPI reports whether preprocessed text declares MPI's functions.
func UsesMPI(text []byte) bool {
	for token := range ctext.Scan("", text) {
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
	if s.Target.HasDevices() {
		return nil
	}
	if _, err := s.Host.Output(ctx, []byte("#include <metis.h>\n"), append(targetFlags(line), "-E", "-x", gccargs.LanguageC, gccargs.Stdin)...); err != nil {
		return nil
	}
	return []string{"-DHEDDLE_METIS", "-lmetis"}
}

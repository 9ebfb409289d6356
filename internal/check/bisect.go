package check

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"heddle/internal/driver"
	"heddle/internal/driver/gccargs"
)

// fault is a region that makes the program differ.
type fault struct {
	driver.Region
	// alone is set if it does so with every other region switched off.
	alone bool
}

// bisect prints the regions that make the program differ from the plain build.
func (t *trial) bisect(ctx context.Context, w io.Writer) error {
	t.stage = "bisect: "
	again, err := t.runPlain(ctx)
	if err != nil {
		return err
	}
	if !again.agrees(t.plain) {
		fmt.Fprintln(w, "bisect:   two runs of the plain build differ too, so no region can be blamed")
		return nil
	}
	regions, err := t.session.Regions(ctx, gccargs.Parse(t.args))
	if err != nil {
		return err
	}
	faults, err := findFaults(regions, func(on []driver.Region) (bool, error) {
		result, err := t.runWith(ctx, func(id driver.RegionID) bool {
			return slices.ContainsFunc(on, func(r driver.Region) bool { return r.RegionID == id })
		})
		return !result.agrees(t.plain), err
	})
	if err != nil {
		return err
	}
	printFaults(w, faults, len(regions))
	return nil
}

// findFaults returns regions without which the program agrees, given that it differs with them
// all. It returns none if the program differs with none. Each costs about log2(n) builds.
func findFaults(regions []driver.Region, differs func(on []driver.Region) (bool, error)) ([]fault, error) {
	if wrong, err := differs(nil); wrong || err != nil {
		return nil, err
	}
	var faults []fault
	regions = slices.Clone(regions)
	// The program agrees with the first good regions on.
	for good, wrong := 0, true; wrong && good < len(regions); {
		for bad := len(regions); bad-good > 1; {
			middle := (good + bad) / 2
			switch wrong, err := differs(regions[:middle]); {
			case err != nil:
				return nil, err
			case wrong:
				bad = middle
			default:
				good = middle
			}
		}
		alone, err := differs(regions[good : good+1])
		if err != nil {
			return nil, err
		}
		faults, regions = append(faults, fault{regions[good], alone}), slices.Delete(regions, good, good+1)
		if wrong, err = differs(regions); err != nil {
			return nil, err
		}
	}
	return faults, nil
}

func printFaults(w io.Writer, faults []fault, regions int) {
	if len(faults) == 0 {
		fmt.Fprintln(w, "bisect:   the builds differ with every region switched off, so none is at fault")
		return
	}
	fmt.Fprintf(w, "bisect:   %d of %d regions at fault\n", len(faults), regions)
	var exclusions []string
	for _, f := range faults {
		company := ""
		if !f.alone {
			company = ", but not on its own"
		}
		fmt.Fprintf(w, "  %s, %s: region %d, %s%s\n", f.Span.File, f.Span.Lines(), f.Number, f.Name, company)
		exclusions = append(exclusions, fmt.Sprintf("-%s:%d", f.Source, f.Number))
	}
	fmt.Fprintf(w, "  to switch off: %s=%q\n", driver.SelectionVariable, strings.Join(exclusions, ","))
}

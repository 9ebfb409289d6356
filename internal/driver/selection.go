package driver

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heddle/internal/driver/gccargs"
	"heddle/internal/ir"
)

// SelectionVariable lists the regions to transform, so that a fault can be found by bisection.
const SelectionVariable = "HEDDLE_REGIONS"

// RegionID identifies a region in a build.
type RegionID struct {
	// Source is the input on the command line, and Number counts its regions from 1.
	Source string
	Number int
	Name   string
}

// Region is a region with the statements that it replaces.
type Region struct {
	RegionID
	Span ir.Span
}

// Regions returns the selected regions in the sources of a command line that is known to build.
func (s *Session) Regions(ctx context.Context, line gccargs.Line) ([]Region, error) {
	var regions []Region
	for _, input := range line.Sources() {
		source, err := s.preprocess(ctx, line, input)
		if err != nil {
			return nil, err
		}
		result, err := s.Translate(ctx, source)
		if err != nil {
			return nil, err
		}
		for _, seam := range result.Regions() {
			regions = append(regions, Region{RegionID{input.Value, seam.Number, seam.Region}, seam.Span})
		}
	}
	return regions, nil
}

// selection is the parsed value of SelectionVariable.
type selection struct{ included, excluded []pattern }

// pattern matches regions by name, or else by number. An empty source matches any.
type pattern struct {
	source, name string
	first, last  int
}

func parseSelection(list string) (selection, error) {
	syntax := regexp.MustCompile(`^(-?)(?:(.+):)?(?:(\d{1,9})(?:-(\d{1,9}))?|([^\s:-]+_\d+))$`)
	var s selection
	for item := range strings.SplitSeq(list, ",") {
		parts := syntax.FindStringSubmatch(strings.TrimSpace(item))
		if parts == nil {
			return s, fmt.Errorf("%s: %q is not a region's number, a range or a region's name, as in 2, 1-4, solver.c:3 or -relax_41", SelectionVariable, item)
		}
		p := pattern{source: parts[2], name: parts[5]}
		// The syntax admits only numbers that fit, and a name leaves both at 0.
		p.first, _ = strconv.Atoi(parts[3])
		p.last, _ = strconv.Atoi(cmp.Or(parts[4], parts[3]))
		if p.last < p.first {
			return s, fmt.Errorf("%s: the range %q ends before it starts", SelectionVariable, item)
		}
		if parts[1] == "" {
			s.included = append(s.included, p)
		} else {
			s.excluded = append(s.excluded, p)
		}
	}
	return s, nil
}

func (s selection) has(id RegionID) bool {
	matches := func(p pattern) bool {
		// Build systems spell a source with directories that the user need not repeat.
		inSource := p.source == "" || strings.HasSuffix("/"+filepath.Clean(id.Source), "/"+filepath.Clean(p.source))
		return inSource && (p.name == id.Name || p.first <= id.Number && id.Number <= p.last)
	}
	return (len(s.included) == 0 || slices.ContainsFunc(s.included, matches)) && !slices.ContainsFunc(s.excluded, matches)
}

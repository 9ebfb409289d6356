package compile

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"heddle/internal/analysis"
	"heddle/internal/back/cpu"
	"heddle/internal/back/spaces"
	"heddle/internal/front/c"
	"heddle/internal/ir"
	"heddle/internal/isl"
	"heddle/internal/machine"
	"heddle/internal/normalize"
	"heddle/internal/openmp"
	"heddle/internal/place"
	"heddle/internal/region"
	"heddle/internal/remark"
	"heddle/internal/schedule"
)

// substituteInductions names the pass that must be left out where the source's own loops will run.
const substituteInductions = "substitute-inductions"

type pass struct {
	name string
	run  func(*ir.Unit)
}

// passes run in order over the unit, before regions are chosen.
func passes(makesNoCalls bool) []pass {
	inline := normalize.InlineHelpers
	if makesNoCalls {
		inline = normalize.InlineEagerly
	}
	return []pass{
		{"settle-order", normalize.SettleOrder},
		{"structure-gotos", normalize.StructureGotos},
		{"assume-allocations", normalize.AssumeAllocations},
		{"name-callees", normalize.NameCallees},
		{"fold-constants", normalize.FoldConstants},
		{"inline-helpers", inline},
		{"expand-block-calls", normalize.ExpandBlockCalls},
		{"count-loops", normalize.CountLoops},
		{substituteInductions, normalize.SubstituteInductions},
	}
}

// C compiles the host compiler's preprocessed output. C that Heddle cannot read
// is no error: the result has a remark that says why, and no seams.
func C(name string, preprocessed []byte, options Options) (*Result, error) {
	return concluding(name, options, func() (*Result, []error, error) {
		found, program, err := transform(name, preprocessed, options)
		if err != nil {
			return nil, nil, err
		}
		var hooks []place.Hook
		if program != nil && len(found.Kernels) > 0 {
			hooks = program.Hooks(found.Kernels, options.Editable)
		}
		result := newResult(name, found, program != nil, options)
		result.addSeams(found.Kernels, hooks, program != nil)
		return result, found.Faults, nil
	})
}

// concluding runs translate, which also returns the internal failures after which something was left as it is.
func concluding(name string, options Options, translate func() (*Result, []error, error)) (*Result, error) {
	result, faults, err := func() (result *Result, faults []error, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				result, faults = &Result{}, []error{remark.Fault(ir.Span{File: name, Line: 1}, fault)}
			}
		}()
		return translate()
	}()
	if err != nil {
		return nil, err
	}
	for _, fault := range faults {
		if options.Strict {
			return nil, fault
		}
		result.Warnings = append(result.Warnings, fault.Error())
	}
	return result, nil
}

// language is what the way from IR to kernels does for Fortran. It is empty for C.
type language struct {
	// finish follows the passes, and adapt fits each kernel to its seam.
	finish func()
	adapt  func(*region.Kernel)
}

// transform takes a unit through the whole pipeline. It also returns where its data may be, if the target has other memory spaces.
// OpenMP's constructs are modelled only if they move to a device, so the unit is read again without those that turn out not to.
func transform(name string, preprocessed []byte, options Options) (region.Found, *place.Program, error) {
	config := c.Config{
		Macros: options.Macros, WrapsSigned: options.WrapsSigned, WholeProgram: options.WholeProgram, Readers: analysis.Readers,
		Elides: options.Target.HasDevices() && options.Macros["_OPENMP"] != "", Kept: map[int]string{},
	}
	const mostRounds = 16
	for round := 1; ; round++ {
		unit, err := c.Parse(name, preprocessed, config)
		if refusal, ok := errors.AsType[*remark.Refusal](err); ok {
			return region.Unread(options.Loops, refusal), nil, nil
		} else if err != nil {
			return region.Found{}, nil, err
		}
		if !config.Elides {
			return outline(unit, options, language{})
		}
		kept := openmp.Check(unit)
		if len(kept) == 0 {
			found, program, err := outline(unit, options, language{})
			if kept = found.Unmoved(unit); len(kept) == 0 || err != nil {
				return found, program, err
			}
		}
		maps.Copy(config.Kept, kept)
		config.Elides = round < mostRounds
	}
}

// outline normalizes a unit, and makes kernels of its regions.
func outline(unit *ir.Unit, options Options, lang language) (region.Found, *place.Program, error) {
	var program *place.Program
	if options.Target.HasSpaces() {
		program = place.NewProgram(unit)
	}
	if options.Target == MPI {
		// A sum in a tree would depend on the number of ranks.
		unit.Requests, options.Reassociates = options.Requests, false
	}
	normalizeUnit(unit, options, lang)
	versions := machine.Versions(options.Macros, options.NamesProcessor)
	model := versions[0]
	backEnd := cpu.Options{Versions: versions, Fuses: options.Contracts && model.FMA, Reassociates: options.Reassociates}
	search := region.Options{
		Schedule: schedule.Options{Machine: model, Reassociates: options.Reassociates, Favoured: options.Favoured},
		Lower:    func(r *region.Region) region.Code { return cpu.Lower(r, backEnd).Code },
		Prefix:   strings.TrimSuffix("heddle_"+options.Unit, "_") + "_",
		Editable: options.Editable,
		Adapt:    lang.adapt,
		Explains: options.Explains,
		Loops:    options.Loops,
		// C must look for NaNs after a complex product. Fortran need not, so its products can run in vectors.
		FusesProducts: backEnd.Fuses && lang.finish != nil && !options.Target.HasDevices(),
		Solver:        sync.OnceValues(isl.Load),
	}
	if program != nil {
		search.Spaces = spaces.BackEnd{Options: backEnd, Program: program, Devices: options.Target.HasDevices(), Tuning: options.Tuning}
	}
	found, err := region.Find(unit, search)
	if options.SwitchedOff != nil {
		found.SwitchOff(options.SwitchedOff)
	}
	return found, program, err
}

func normalizeUnit(unit *ir.Unit, options Options, lang language) {
	// No kernel calls Fortran, and none on a device calls anything.
	runPasses(unit, passes(options.Target.HasDevices() || lang.finish != nil), options)
	if lang.finish != nil {
		lang.finish()
	}
}

func runPasses(unit *ir.Unit, passes []pass, options Options) {
	for _, pass := range passes {
		if pass.run(unit); options.Strict {
			verify(unit, pass.name)
		}
	}
}

// recoverInto, when deferred, turns a refusal or a failure of Heddle's own into an error.
func recoverInto(err *error, file string) {
	switch fault := recover().(type) {
	case nil:
	case *remark.Refusal:
		*err = fault
	default:
		*err = remark.Fault(ir.Span{File: file, Line: 1}, fault)
	}
}

func verify(unit *ir.Unit, after string) {
	for _, fn := range unit.Functions {
		if err := ir.Verify(fn); err != nil {
			panic(fmt.Errorf("after %s: %w", after, err))
		}
	}
}

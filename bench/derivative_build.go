package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
)

// parts is what the contenders for one objective are built from. gcc compiles the objects, so that
// every contender gets the same inputs, and Heddle's regions are only those of the code it is timed on.
type parts struct {
	objective string   // source
	harness   []string // objects of the driver and the set-up
	function  string   // object of the objective
	err       error    // from compiling the objects

	tangent, adjoint generated
}

// generated is a source that heddle ad wrote, or failed to.
type generated struct {
	source string
	err    error
}

// prepare compiles p's objects and differentiates it. The files last until the next call.
func (r runner) prepare(ctx context.Context, p program) parts {
	made := parts{objective: p.source}
	compile := func(name, source string) string {
		object := filepath.Join(r.scratch, name+".o")
		if made.err == nil {
			made.err = r.compile(ctx, gcc, source, object, "-c")
		}
		return object
	}
	made.harness = []string{
		compile("driver", r.driverFile("driver.c")),
		compile("setup", filepath.Join(filepath.Dir(p.source), "setup", p.name+".c")),
	}
	made.function = compile("function", p.source)
	made.tangent, made.adjoint = r.differentiate(ctx, p, "tangent"), r.differentiate(ctx, p, "adjoint")
	return made
}

func (r runner) driverFile(name string) string {
	return filepath.Join(r.opts.dir, "derivatives", "driver", name)
}

func (r runner) differentiate(ctx context.Context, p program, mode string) generated {
	source := filepath.Join(r.scratch, p.name+"_"+mode+filepath.Ext(p.source))
	argv := slices.Concat(
		[]string{r.opts.heddle, "ad", "--mode=" + mode, "--head", "objective(y)/(x)", "-o", source, p.source, "--"},
		r.opts.flags)
	return generated{source, r.runTool(ctx, argv, heddle.toolchain(r.opts).env)}
}

// enter builds c, and says how to run it and what to compare it with.
func (r runner) enter(ctx context.Context, c contender, made parts) entry {
	own, others := made.adjoint, append(slices.Clone(made.harness), made.function)
	mode, reference := "gradient", gradient
	switch c {
	case gcc, heddle:
		own, others = generated{source: made.objective}, made.harness
		mode, reference = "function", gcc
	case tangent:
		own = made.tangent
		mode, reference = "tangent", tangent
	case adolc:
		// g++ compiles a .c file as C++.
		own, others = generated{source: made.objective}, append(others, r.driverFile("adolc.cpp"))
	}

	e := entry{contender: c, reference: reference, err: cmp.Or(made.err, own.err)}
	if e.err == nil {
		var binary string
		binary, e.err = r.build(ctx, c, own.source, others...)
		e.command = []string{binary, mode}
	}
	return e
}

// buildChecker links both derivatives with the function, and returns the command that checks them.
func (r runner) buildChecker(ctx context.Context, made parts) ([]string, error) {
	if err := cmp.Or(made.err, made.tangent.err, made.adjoint.err); err != nil {
		return nil, err
	}
	binary := filepath.Join(r.scratch, "checker")
	others := slices.Concat(made.harness, []string{made.function, made.tangent.source})
	return []string{binary, "check"}, r.compile(ctx, gcc, made.adjoint.source, binary, others...)
}

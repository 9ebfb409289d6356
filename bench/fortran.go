package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
)

const fortranLegend = `Times are median seconds, ± half the range. "heddle" is the program in C, and the others are its twin in Fortran.
"vs C" is the speed of Heddle's build of the twin over that of the C. "exact" compares it with gfortran under -ffp-contract=off.
"gradient" is the adjoint of the objective in C, built by gcc, and "fortran-gradient" that of its twin, built by gfortran.
`

// findTwins is findPrograms for the programs and the objectives that have twins in Fortran.
func findTwins(dir string, names []string) ([]program, error) {
	programs, err := findIn(names, filepath.Join(dir, "programs"), filepath.Join(dir, "derivatives"))
	for i, p := range programs {
		for _, folder := range []string{"fortran", filepath.Join("fortran", "derivatives")} {
			// The pattern is well formed.
			if twins, _ := filepath.Glob(filepath.Join(dir, folder, p.name+".[fF]*")); twins != nil {
				programs[i].twin = twins[0]
			}
		}
	}
	return slices.DeleteFunc(programs, func(p program) bool { return p.twin == "" }), err
}

func (r runner) fortranSuites(_ context.Context, programs []program) ([]suite, error) {
	return slices.DeleteFunc([]suite{
		{
			programs: inFolder(programs, "programs"), sizes: r.opts.sizes, measure: runner.measureTwin, timed: r.opts.contenders,
			columns: []column{
				ratioColumn("vs gfortran", asFactor, speedupOf(heddleFortran, gfortran)), ratioColumn("vs C", asFactor, speedupOf(heddleFortran, heddle)),
				{heading: "exact", cell: func(r result) string { return verdict(r.exactErr) }},
			},
		},
		{
			programs: inFolder(programs, "derivatives"), sizes: r.opts.sizes, measure: runner.measureTwinGradient, timed: []contender{gradient, fortranGradient},
			columns: []column{
				ratioColumn("vs C", asFactor, speedupOf(fortranGradient, gradient)),
				{heading: "check", cell: func(r result) string { return verdict(r.checkErr) }},
			},
			legend: fortranLegend,
		},
	}, func(s suite) bool { return len(s.programs) == 0 }), nil
}

func (r runner) buildTwin(ctx context.Context, c contender, p program, extraArgs ...string) (string, error) {
	return r.build(ctx, c, p.twin, append(extraArgs, "-J", r.scratch, filepath.Join(filepath.Dir(p.twin), "bench_bindings.c"))...)
}

func (r runner) measureTwin(ctx context.Context, p program) result {
	binary, err := r.build(ctx, heddle, p.source)
	entries := []entry{{contender: heddle, reference: heddle, command: []string{binary}, err: err}}
	twins := []contender{gfortran, heddleFortran}
	for _, c := range twins {
		binary, err := r.buildTwin(ctx, c, p)
		entries = append(entries, entry{contender: c, reference: heddle, command: []string{binary}, err: err})
	}
	res := result{name: p.name, timings: r.alternate(ctx, entries)}
	outputs := make([]output, len(twins))
	for i, c := range twins {
		if binary, err = r.buildTwin(ctx, c, p, "-ffp-contract=off"); err == nil {
			outputs[i], err = r.run(ctx, []string{binary})
		}
		res.exactErr = cmp.Or(res.exactErr, err)
	}
	res.exactErr = prefixError("with -ffp-contract=off", cmp.Or(res.exactErr, outputs[1].checkIdentical(outputs[0])))
	return res
}

func (r runner) measureTwinGradient(ctx context.Context, p program) result {
	made, twin := r.prepare(ctx, p), program{name: p.name, source: p.twin}
	tangent, adjoint := r.differentiate(ctx, twin, "tangent"), r.differentiate(ctx, twin, "adjoint")
	adapter := strings.TrimSuffix(p.twin, filepath.Ext(p.twin)) + ".c"
	binary, err := r.build(ctx, fortranGradient, adjoint.source, slices.Concat(made.harness, []string{"-J", r.scratch, adapter, p.twin, tangent.source})...)
	err = cmp.Or(made.err, tangent.err, adjoint.err, err)
	res := result{name: p.name, timings: r.alternate(ctx, []entry{
		r.enter(ctx, gradient, made), {contender: fortranGradient, reference: gradient, command: []string{binary, "gradient"}, err: err},
	})}
	if err == nil {
		_, _, err = r.execute(ctx, []string{binary, "check"}, nil)
	}
	res.checkErr = prefixError("check", err)
	return res
}

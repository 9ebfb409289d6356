package main

import "context"

// measure times p under every contender and checks the results.
func (r runner) measure(ctx context.Context, p program) result {
	reference := r.opts.contenders[0]
	var entries []entry
	for _, c := range r.opts.contenders {
		if source := p.sourceFor(c); source != "" {
			binary, err := r.build(ctx, c, source)
			entries = append(entries, entry{contender: c, reference: reference, command: []string{binary}, err: err})
		}
	}

	res := result{name: p.name, timings: r.alternate(ctx, entries)}
	if first := res.timings[reference].first; first != nil {
		res.roof = first.roof
	}
	if r.opts.mode != portableMode {
		res.exactErr = prefixError("with -ffp-contract=off", r.checkExact(ctx, p))
	}
	return res
}

// checkExact tests Heddle's promise: without contraction, its results are gcc's bit for bit.
func (r runner) checkExact(ctx context.Context, p program) error {
	want, err := r.runUncontracted(ctx, gcc, p)
	if err != nil {
		return err
	}
	got, err := r.runUncontracted(ctx, heddle, p)
	if err != nil {
		return err
	}
	return got.checkIdentical(want)
}

func (r runner) runUncontracted(ctx context.Context, c contender, p program) (output, error) {
	binary, err := r.build(ctx, c, p.source, "-ffp-contract=off")
	if err != nil {
		return output{}, err
	}
	out, err := r.run(ctx, []string{binary})
	return out, prefixError(string(c), err)
}

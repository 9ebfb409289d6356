package main

import "context"

// entry is a contender that has been built, or has failed to build.
type entry struct {
	contender contender
	reference contender // whose checksum it must match: itself, or an earlier entry
	command   []string
	err       error
}

// alternate runs the entries in turn, so that drift in the machine's speed hits all alike.
func (r runner) alternate(ctx context.Context, entries []entry) map[contender]timing {
	timings := map[contender]timing{}
	for _, e := range entries {
		timings[e.contender] = timing{err: e.err}
	}
	for range r.opts.repeat {
		for _, e := range entries {
			t := timings[e.contender]
			if t.err != nil {
				continue
			}
			out, err := r.run(ctx, e.command)
			if err == nil && t.first == nil {
				t.first = &out
				timings[e.contender] = t
			}
			if reference := timings[e.reference].first; err == nil && reference != nil {
				err = out.checkClose(*reference, r.opts.tolerance)
			}
			t.seconds, t.err = append(t.seconds, out.seconds), err
			timings[e.contender] = t
		}
	}
	return timings
}

package skel_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"heddle/skel"
)

func naturals(yield func(int) bool) {
	for i := range math.MaxInt {
		if !yield(i) {
			return
		}
	}
}

func TestAnywhereStreams(t *testing.T) {
	lengths := sizes()
	vectors := skel.Farm(skel.Source(slices.Values(lengths)), 3, func(ctx context.Context, n int) (skel.Vector[int64], error) {
		v := skel.Generate(n, index)
		return v, v.Compute(ctx)
	})
	sums := skel.Pipe(vectors, func(_ context.Context, v skel.Vector[int64]) (int64, error) { return skel.Reduce(v, 0, add) })
	got, err := sums.Collect(t.Context())
	if want := mapped(lengths, func(_, n int) int64 { return int64(n) * int64(n-1) / 2 }); err != nil || !slices.Equal(got, want) {
		t.Errorf("%v, not %v: %v", got, want, err)
	}
}

func TestAFarmHasAllItsWorkersAndNoMore(t *testing.T) {
	const workers = 5
	var gathered sync.WaitGroup
	var busy, most atomic.Int32
	gathered.Add(workers)
	got, err := skel.Farm(skel.Source(slices.Values(make([]int, 100))), workers, func(context.Context, int) (int32, error) {
		now := busy.Add(1)
		defer busy.Add(-1)
		// The first items end only once they have all begun.
		if most.Add(1) <= workers {
			gathered.Done()
			gathered.Wait()
		}
		return now, nil
	}).Collect(t.Context())
	if err != nil || slices.Max(got) != workers {
		t.Errorf("%v: %v", got, err)
	}
}

func TestStreamsStop(t *testing.T) {
	failure := errors.New("too many")
	for name, c := range map[string]struct {
		atTen func(cancel func()) error
		is    func(error) bool
	}{
		"at an error":  {func(func()) error { return failure }, func(err error) bool { return errors.Is(err, failure) }},
		"at a panic":   {func(func()) error { panic(failure) }, func(err error) bool { _, is := errors.AsType[*skel.PanicError](err); return is }},
		"at a Goexit":  {func(func()) error { runtime.Goexit(); return nil }, func(err error) bool { return err != nil }},
		"if cancelled": {func(cancel func()) error { cancel(); return nil }, func(err error) bool { return errors.Is(err, context.Canceled) }},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var running atomic.Int32
		got, err := skel.Farm(skel.Source(naturals), 4, func(ctx context.Context, i int) (int, error) {
			running.Add(1)
			defer running.Add(-1)
			if i == 10 {
				return i, c.atTen(cancel)
			} else if i > 10 {
				<-ctx.Done()
			}
			return i, nil
		}).Collect(ctx)
		if !c.is(err) || running.Load() != 0 || !slices.IsSorted(got) || ctx.Err() == nil && len(got) != 10 {
			t.Errorf("%s: %v, with %d stages left: %v", name, got, running.Load(), err)
		}
		cancel()
	}
}

func TestLeavingALoopEndsTheStream(t *testing.T) {
	ended := false
	source := skel.Source(func(yield func(int) bool) {
		naturals(yield)
		ended = true
	})
	for i, err := range skel.Pipe(source, func(_ context.Context, i int) (int, error) { return i, nil }).All(t.Context()) {
		if i == 3 || err != nil {
			break
		}
	}
	if !ended {
		t.Error("the source is still running")
	}
}

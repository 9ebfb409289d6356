package skel_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"heddle/skel"
)

// long is enough elements for a vector to be fused, and shared among cores.
const long = 100_000

var calls atomic.Int64

func counted(x int64) int64 {
	calls.Add(1)
	return x + 1
}

// passes returns how often work has called counted on all of a long vector.
func passes(work func()) float64 {
	before := calls.Load()
	work()
	return float64(calls.Load()-before) / long
}

func TestVectorsAreComputedOnceAndOnlyIfRead(t *testing.T) {
	const total = long * (long + 1) / 2
	sum := func(v skel.Vector[int64], want int64) {
		if got, err := skel.Reduce(v, 0, add); got != want || err != nil {
			t.Errorf("the sum is %d, not %d: %v", got, want, err)
		}
	}
	for name, c := range map[string]struct {
		work func()
		want float64
	}{
		"unread": {func() { _, _ = skel.Sort(skel.Map(skel.Generate(long, index), counted)).Len() }, 0},
		"read twice": {func() {
			v := skel.Map(skel.Generate(long, index), counted)
			sum(v, total)
			sum(skel.Sort(v), total)
		}, 1},
		"zipped with itself": {func() {
			v := skel.Map(skel.Generate(long, index), counted)
			sum(skel.Zip(v, v, add), 2*total)
		}, 1},
		"in two chains": {func() {
			v := skel.Map(skel.Generate(long, index), counted)
			a, b := skel.MapWith(v, 0, shifted), skel.MapWith(v, 63, shifted)
			sum(a, total)
			sum(b, 0)
		}, 1},
		"by goroutines": {func() {
			v := skel.Map(skel.Generate(long, index), counted)
			var readers sync.WaitGroup
			for range 8 {
				readers.Go(func() { sum(v, total) })
			}
			readers.Wait()
		}, 1},
	} {
		if got := passes(c.work); got != c.want {
			t.Errorf("%s: %v passes, not %v", name, got, c.want)
		}
	}
}

func TestLaterChangesDoNotLeakIn(t *testing.T) {
	data, step := []int64{1, 2, 3}, int64(10)
	copied, borrowed := skel.From(data), skel.Borrow(data)
	captured, given := skel.Map(copied, func(x int64) int64 { return x + step }), skel.MapWith(copied, step, add)
	steps := []int64{10}
	listed := skel.MapWith(copied, steps, func(x int64, steps []int64) int64 { return x + steps[0] })
	data[0], step, steps[0] = 7, 20, 20
	taken, _ := copied.Slice()
	taken[1] = 9
	expect(t, "From", copied, []int64{1, 2, 3})
	expect(t, "Borrow", borrowed, []int64{7, 2, 3})
	expect(t, "a closure", captured, []int64{11, 12, 13})
	expect(t, "a parameter", given, []int64{11, 12, 13})
	expect(t, "a slice as a parameter", listed, []int64{11, 12, 13})
}

func TestLongChainsAreCut(t *testing.T) {
	const steps = 3000
	v := skel.Generate(5000, index)
	for range steps {
		v = skel.MapWith(v, 1, add)
	}
	expect(t, "the last", v, mapped(make([]int64, 5000), func(i int, _ int64) int64 { return int64(i + steps) }))
}

func TestALoopThatReadsNothingHoldsLittle(t *testing.T) {
	for _, c := range []struct{ length, steps int }{{2, 200_000}, {1 << 20, 40}} {
		sum, batch := skel.From(make([]int64, c.length)), slices.Repeat([]int64{1}, c.length)
		for range c.steps {
			sum = skel.Zip(sum, skel.From(batch), add)
		}
		var memory runtime.MemStats
		runtime.GC()
		if runtime.ReadMemStats(&memory); memory.HeapAlloc > uint64(8<<20+12*8*c.length) {
			t.Errorf("%d steps on %d elements hold %d bytes", c.steps, c.length, memory.HeapAlloc)
		}
		expect(t, "the sum", sum, slices.Repeat([]int64{int64(c.steps)}, c.length))
	}
}

func TestElementsMayHoldPointers(t *testing.T) {
	words := skel.Generate(long, func(i int) string { return string(rune('a' + i%26)) })
	vowels := skel.Filter(words, func(s string) bool { return s == "a" || s == "e" })
	got, err := skel.Reduce(skel.SortFunc(vowels, func(a, b string) int { return int(b[0]) - int(a[0]) }), ">", func(a, b string) string { return a + b })
	if want := slices.Concat([]byte(">"), slices.Repeat([]byte("e"), long/26), slices.Repeat([]byte("a"), long/26+1)); got != string(want) || err != nil {
		t.Errorf("%d letters, not %d: %v", len(got), len(want), err)
	}
}

func TestACancelledVectorCanBeReadLater(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	v := skel.Generate(long, index)
	if err := v.Compute(ctx); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	expect(t, "afterwards", v, mapped(make([]int64, long), func(i int, _ int64) int64 { return int64(i) }))
}

func TestAnywhereConcurrently(t *testing.T) {
	const n = 9000
	shared := skel.Map(skel.Generate(n, index), square)
	var workers sync.WaitGroup
	for worker := range int64(6) {
		workers.Go(func() {
			own := skel.MapWith(shared, worker, add)
			defer own.Release()
			sums, err := skel.Scan(own, 0, add).Slice()
			if want := (n-1)*n*(2*n-1)/6 + n*worker; err != nil || sums[n-1] != want {
				t.Errorf("worker %d: %v", worker, err)
			}
		})
	}
	workers.Wait()
}

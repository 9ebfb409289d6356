package skel_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"heddle/skel"
)

func checkSort[T skel.Number](t *testing.T, n int, draw func(*rand.Rand) T) {
	t.Helper()
	data := randoms(n, draw)
	got, err := skel.Sort(skel.From(data)).Slice()
	if slices.Sort(data); err != nil || slices.Compare(got, data) != 0 {
		t.Fatalf("%d of %T are out of order: %v", n, *new(T), err)
	}
}

func byX(a, b point) int { return cmp.Compare(a.X, b.X) }

func TestAnywhereSorts(t *testing.T) {
	for _, n := range sizes() {
		checkSort(t, n, func(r *rand.Rand) int32 { return int32(r.Uint32()) })
		checkSort(t, min(n, 9001), func(r *rand.Rand) uint8 { return uint8(r.Uint32()) })
		checkSort(t, min(n, 9001), specialFloat)
		points := randoms(min(n, 9001), func(r *rand.Rand) point { return point{r.Int32N(50), r.Int32()} })
		expect(t, "a stable sort", skel.SortFunc(skel.From(points), byX), slices.SortedStableFunc(slices.Values(points), byX))
	}
}

func checkSkewedSorts[T skel.Number](t *testing.T) {
	t.Helper()
	const large = 300_001
	for _, n := range []int{40, 3000, large} {
		for _, draw := range []func(*rand.Rand) T{
			func(r *rand.Rand) T { return T(r.Int64() - r.Int64()) },
			func(r *rand.Rand) T { return T(r.Int64() >> r.IntN(64)) },
			func(r *rand.Rand) T { return T(specialInteger(r)) },
			// A few outliers leave all the others in one bucket.
			func(r *rand.Rand) T { return T(r.Int64() >> (43 * min(r.IntN(n/4), 1))) },
			func(*rand.Rand) T { return 7 },
		} {
			checkSort(t, n, draw)
		}
	}
}

func TestSkewedSorts(t *testing.T) {
	for _, check := range []func(*testing.T){
		checkSkewedSorts[int8], checkSkewedSorts[int16], checkSkewedSorts[uint16], checkSkewedSorts[int32], checkSkewedSorts[uint32],
		checkSkewedSorts[int], checkSkewedSorts[uintptr], checkSkewedSorts[float32], checkSkewedSorts[float64],
	} {
		check(t)
	}
	checkSort(t, 300_001, func(r *rand.Rand) float32 { return math.Float32frombits(r.Uint32()) })
}

func TestAComparisonThatIsNoOrderLosesNothing(t *testing.T) {
	data := randoms(20_000, (*rand.Rand).Int64)
	got, err := skel.SortFunc(skel.From(data), func(a, b int64) int { return int((a^b>>7)%3) - 1 }).Slice()
	if slices.Sort(got); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(data))) {
		t.Errorf("the elements have changed: %v", err)
	}
}

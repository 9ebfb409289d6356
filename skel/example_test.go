package skel_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"heddle/skel"
)

func Example() {
	collatz := func(n int64) (steps int64) {
		for ; n != 1; steps++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
		return steps
	}
	add := func(a, b int64) int64 { return a + b }

	steps := skel.Map(skel.From([]int64{1, 2, 3, 27}), collatz)
	fmt.Println(skel.Reduce(steps, 0, add))
	fmt.Println(skel.Scan(steps, 0, add).Slice())
	fmt.Println(skel.Sort(skel.From([]int32{3, -4, 0})).Slice())
	// Output:
	// 119 <nil>
	// [0 1 8 119] <nil>
	// [-4 0 3] <nil>
}

func ExampleMapWith() {
	type line struct{ slope, offset float64 }
	heights := skel.MapWith(skel.From([]float64{0, 1, 2}), line{0.5, 10}, func(x float64, l line) float64 { return l.slope*x + l.offset })
	fmt.Println(heights.Slice())
	// Output: [10 10.5 11] <nil>
}

func ExampleZip() {
	products := skel.Zip(skel.From([]float32{1, 2, 3}), skel.From([]float32{4, 5, 6}), func(x, y float32) float32 { return x * y })
	fmt.Println(skel.Reduce(products, 0, func(a, b float32) float32 { return a + b }))
	// Output: 32 <nil>
}

func ExampleGather() {
	prices := skel.From([]float64{2.5, 4, 10})
	lookUp := func(item int, prices []float64) float64 { return prices[item] }
	fmt.Println(skel.Gather(skel.From([]int{2, 0, 2}), prices, lookUp).Slice())

	_, err := skel.Gather(skel.From([]int{3}), prices, lookUp).Slice()
	if panicked, ok := errors.AsType[*skel.PanicError](err); ok {
		fmt.Println(panicked.Value)
	}
	// Output:
	// [10 2.5 10] <nil>
	// runtime error: index out of range [3] with length 3
}

func ExampleFilter() {
	squares := skel.Generate(8, func(i int) int { return i * i })
	fmt.Println(skel.Filter(squares, func(x int) bool { return x%2 == 1 }).Slice())
	// Output: [1 9 25 49] <nil>
}

func ExampleStencil() {
	slopes := skel.Stencil(skel.From([]int{1, 4, 9, 16}), 1, skel.Clamp, func(w []int) int { return w[2] - w[0] })
	fmt.Println(slopes.Slice())
	// Output: [3 8 12 7] <nil>
}

func ExampleStencil2D() {
	cells := skel.Reshape(skel.From([]int{1, 2, 3, 4, 5, 6}), 2, 3)
	withRight := skel.Stencil2D(cells, 1, skel.Wrap, func(w skel.Window[int]) int { return 10*w.At(0, 0) + w.At(0, 1) })
	fmt.Println(withRight.Vector().Slice())
	// Output: [12 23 31 45 56 64] <nil>
}

func ExampleSortFunc() {
	type runner struct{ number, seconds int32 }
	runners := skel.From([]runner{{1, 62}, {2, 58}, {3, 62}, {4, 55}})
	fmt.Println(skel.SortFunc(runners, func(a, b runner) int { return cmp.Compare(a.seconds, b.seconds) }).Slice())
	// Output: [{4 55} {2 58} {1 62} {3 62}] <nil>
}

func ExampleFarm() {
	batches := skel.Source(slices.Values([][]int32{{3, 1, 2}, {9, 7, 8}}))
	sorted := skel.Farm(batches, 0, func(_ context.Context, batch []int32) ([]int32, error) { return skel.Sort(skel.Borrow(batch)).Slice() })
	medians := skel.Pipe(sorted, func(_ context.Context, batch []int32) (int32, error) { return batch[len(batch)/2], nil })
	fmt.Println(medians.Collect(context.Background()))
	// Output: [2 8] <nil>
}

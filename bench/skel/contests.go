package main

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"heddle/skel"
)

const (
	large = 16 << 20
	side  = 4096
)

var contests = []contest{
	{name: "sort", ways: func() []way { return sorts(randoms(large, func(r *rand.Rand) int32 { return int32(r.Uint32()) })) }},
	{name: "sort-float64", ways: func() []way { return sorts(randoms(large/4, (*rand.Rand).NormFloat64)) }},
	{name: "sort-10000", calls: 100, ways: func() []way { return sorts(randoms(10000, (*rand.Rand).Int32)) }},
	{name: "sort-func", ways: comparisonSorts},
	{name: "map-map-reduce", calls: 4, ways: func() []way { return chains(large) }},
	{name: "map-map-reduce-100000", calls: 500, ways: func() []way { return chains(100_000) }},
	{name: "literals", calls: 4, ways: literals},
	{name: "collatz", ways: collatzes},
	{name: "scan", ways: func() []way { return scans(large) }},
	{name: "filter", ways: func() []way { return filters(large) }},
	{name: "blur", ways: blurs},
	{name: "map-100", calls: 20000, ways: shortMaps},
	{name: "map-map-reduce-100", calls: 20000, ways: shortChains},
	{name: "scan-100", calls: 20000, ways: func() []way { return scans(100) }},
	{name: "filter-100", calls: 20000, ways: func() []way { return filters(100) }},
}

func randoms[T any](n int, draw func(*rand.Rand) T) []T {
	random, all := rand.New(rand.NewPCG(1, 2)), make([]T, n)
	for i := range all {
		all[i] = draw(random)
	}
	return all
}

// sampled is a checksum that costs next to nothing.
func sampled[T skel.Number](all []T) (sum float64) {
	for i := len(all) - 1; i >= 0; i -= 1 + len(all)/16 {
		sum += float64(all[i]) * float64(i+1)
	}
	return sum
}

// byHand gives each core an equal part, and adds up their results.
func byHand(n int, work func(first, end int) int64) (total int64) {
	results := make([]int64, runtime.GOMAXPROCS(0))
	var cores sync.WaitGroup
	for i := range results {
		cores.Go(func() { results[i] = work(i*n/len(results), (i+1)*n/len(results)) })
	}
	cores.Wait()
	for _, result := range results {
		total += result
	}
	return total
}

func sorts[T skel.Number](keys []T) []way {
	scratch := slices.Clone(keys)
	return []way{
		{"skel", func() float64 { return sampled(must(skel.Sort(skel.From(keys)).Slice())) }},
		{"slices.Sort", func() float64 {
			copy(scratch, keys)
			slices.Sort(scratch)
			return sampled(scratch)
		}},
	}
}

func descending(a, b int64) int { return cmp.Compare(b, a) }

func comparisonSorts() []way {
	keys := randoms(large/8, (*rand.Rand).Int64)
	return []way{
		{"skel", func() float64 { return sampled(must(skel.SortFunc(skel.From(keys), descending).Slice())) }},
		{"slices.SortFunc", func() float64 {
			sorted := slices.Clone(keys)
			slices.SortFunc(sorted, descending)
			return sampled(sorted)
		}},
	}
}

func scale(x int64) int64    { return 3*x + 1 }
func scramble(x int64) int64 { return x*x ^ x>>7 }
func add(a, b int64) int64   { return a + b }
func isEven(x int64) bool    { return x%2 == 0 }

func sumChain(data []int64) (sum int64) {
	for _, x := range data {
		sum = add(sum, scramble(scale(x)))
	}
	return sum
}

func chainByHand(data []int64) way {
	return way{"by hand", func() float64 {
		return float64(byHand(len(data), func(first, end int) int64 { return sumChain(data[first:end]) }))
	}}
}

func chains(n int) []way {
	data := randoms(n, (*rand.Rand).Int64)
	stored := func(v skel.Vector[int64]) skel.Vector[int64] { return must(v, v.Compute(context.Background())) }
	return []way{
		{"skel", func() float64 {
			return float64(must(skel.Reduce(skel.Map(skel.Map(skel.Borrow(data), scale), scramble), 0, add)))
		}},
		chainByHand(data),
		{"unfused", func() float64 {
			return float64(must(skel.Reduce(stored(skel.Map(stored(skel.Map(skel.Borrow(data), scale)), scramble)), 0, add)))
		}},
	}
}

func literals() []way {
	data := randoms(large, (*rand.Rand).Int64)
	return []way{
		{"skel", func() float64 {
			scaled := skel.Map(skel.Borrow(data), func(x int64) int64 { return 3*x + 1 })
			scrambled := skel.Map(scaled, func(x int64) int64 { return x*x ^ x>>7 })
			return float64(must(skel.Reduce(scrambled, 0, func(a, b int64) int64 { return a + b })))
		}},
		chainByHand(data),
	}
}

func shortMaps() []way {
	data, out := randoms(100, (*rand.Rand).Int64), make([]int64, 100)
	return []way{
		{"skel", func() float64 { return sampled(must(skel.Map(skel.From(data), scale).Slice())) }},
		{"a loop", func() float64 {
			for i, x := range data {
				out[i] = scale(x)
			}
			return sampled(out)
		}},
	}
}

func shortChains() []way {
	data := randoms(100, (*rand.Rand).Int64)
	return []way{
		{"skel", func() float64 {
			return float64(must(skel.Reduce(skel.Map(skel.Map(skel.From(data), scale), scramble), 0, add)))
		}},
		{"a loop", func() float64 { return float64(sumChain(data)) }},
	}
}

func collatz(i int) (steps int64) {
	for n := i + 1; n != 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return steps
}

func collatzes() []way {
	const n = 500_000
	return []way{
		{"skel", func() float64 { return float64(must(skel.Reduce(skel.Generate(n, collatz), 0, add))) }},
		{"by hand", func() float64 {
			return float64(byHand(n, func(first, end int) (sum int64) {
				for i := first; i < end; i++ {
					sum += collatz(i)
				}
				return sum
			}))
		}},
	}
}

func scans(n int) []way {
	data := randoms(n, (*rand.Rand).Int64)
	return []way{
		{"skel", func() float64 { return sampled(must(skel.Scan(skel.Borrow(data), 0, add).Slice())) }},
		{"a loop", func() float64 {
			sums, sum := make([]int64, len(data)), int64(0)
			for i, x := range data {
				sum += x
				sums[i] = sum
			}
			return sampled(sums)
		}},
	}
}

func filters(n int) []way {
	data := randoms(n, (*rand.Rand).Int64)
	return []way{
		{"skel", func() float64 { return sampled(must(skel.Filter(skel.Borrow(data), isEven).Slice())) }},
		{"a loop", func() float64 {
			kept := make([]int64, 0, len(data))
			for _, x := range data {
				if isEven(x) {
					kept = append(kept, x)
				}
			}
			return sampled(kept)
		}},
	}
}

func blur(w skel.Window[float32]) float32 {
	return (w.At(-1, 0) + w.At(0, -1) + w.At(0, 0) + w.At(0, 1) + w.At(1, 0)) / 5
}

func blurs() []way {
	image := randoms(side*side, (*rand.Rand).Float32)
	return []way{
		{"skel", func() float64 {
			return sampled(must(skel.Stencil2D(skel.Reshape(skel.Borrow(image), side, side), 1, skel.Clamp, blur).Vector().Slice()))
		}},
		{"by hand", func() float64 {
			out, row := make([]float32, len(image)), func(r int) []float32 { return image[min(max(r, 0), side-1)*side:][:side] }
			byHand(side, func(first, end int) int64 {
				for r := first; r < end; r++ {
					above, own, below := row(r-1), row(r), row(r+1)
					for c := range side {
						out[r*side+c] = (above[c] + own[max(c-1, 0)] + own[c] + own[min(c+1, side-1)] + below[c]) / 5
					}
				}
				return 0
			})
			return sampled(out)
		}},
	}
}

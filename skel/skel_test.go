package skel_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heddle/skel"
)

// The tests whose names start with TestAnywhere give every function to a device, if HEDDLE_DEVICE names one. The package test runs them so.

// sizes has those around the lengths of runs, blocks, tiles and parts, and some at random.
func sizes() []int {
	random := rand.New(rand.NewPCG(1, 2))
	return []int{0, 1, 2, 15, 16, 17, 100, 257, 4095, 4096, 4097, 8192, 1 + random.IntN(4000), 9000 + random.IntN(9000), 70001}
}

func randoms[T any](n int, draw func(*rand.Rand) T) []T {
	random, all := rand.New(rand.NewPCG(uint64(n), 3)), make([]T, n)
	for i := range all {
		all[i] = draw(random)
	}
	return all
}

func mapped[T, U any](all []T, f func(int, T) U) []U {
	out := make([]U, len(all))
	for i, x := range all {
		out[i] = f(i, x)
	}
	return out
}

func expect[T comparable](t *testing.T, what string, v skel.Vector[T], want []T) {
	t.Helper()
	got, err := v.Slice()
	if err != nil || len(got) != len(want) {
		t.Fatalf("%s: %d elements, not %d: %v", what, len(got), len(want), err)
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("%s: element %d of %d is %v, not %v", what, i, len(want), got[i], want[i])
		}
	}
}

func add(a, b int64) int64               { return a + b }
func addFloats(a, b float32) float32     { return a + b }
func square(x int64) int64               { return x * x }
func low(x int64) float32                { return float32(x%1000) / 7 }
func index(i int) int64                  { return int64(i) }
func scaled(i int, by point) int64       { return int64(i)*int64(by.X) + int64(by.Y) }
func shifted(x int64, by int8) int64     { return x >> by }
func blend(a, b int64, on bool) int64    { return a ^ b*int64(bit(on)) }
func isMultiple(x int64, of uint16) bool { return x%int64(of) == 0 }
func isOdd(p point) bool                 { return p.X&1 == 1 }

func lookUp(x int64, table []point) point { return table[uint64(x)%uint64(len(table))] }

func TestAnywhereElementwise(t *testing.T) {
	for _, n := range sizes() {
		data, table := randoms(n, (*rand.Rand).Int64), randoms(n/3+1, func(r *rand.Rand) point { return point{r.Int32(), r.Int32()} })
		v := skel.From(data)
		expect(t, "a chain",
			skel.ZipWith(skel.MapWith(skel.Map(v, square), 3, shifted), skel.GenerateWith(n, point{3, 4}, scaled), true, blend),
			mapped(data, func(i int, x int64) int64 { return x*x>>3 ^ int64(3*i+4) }))
		expect(t, "literals",
			skel.Zip(skel.Map(skel.Map(v, func(x int64) int64 { return x + 1 }), func(x int64) int64 { return x / 2 }), skel.Generate(n, index), func(a, b int64) bool {
				return a%3 < b%3
			}), mapped(data, func(i int, x int64) bool { return (x+1)/2%3 < int64(i%3) }))
		found := skel.Gather(v, skel.From(table), lookUp)
		want := mapped(data, func(_ int, x int64) point { return lookUp(x, table) })
		expect(t, "gather", found, want)
		expect(t, "a method", skel.Zip(found, found, point.plus), mapped(want, func(_ int, p point) point { return p.plus(p) }))
		expect(t, "filter", skel.Filter(found, isOdd), slices.DeleteFunc(want, func(p point) bool { return !isOdd(p) }))
		for _, of := range []uint16{1, 3, 60000} {
			kept := slices.DeleteFunc(mapped(data, func(_ int, x int64) int64 { return x * x }), func(x int64) bool { return !isMultiple(x, of) })
			expect(t, "a filter in a chain", skel.Map(skel.FilterWith(skel.Map(v, square), of, isMultiple), square), mapped(kept, func(_ int, x int64) int64 { return x * x }))
		}
	}
}

// affine is a map x -> A*x + B. Composing them is associative, and does not commute.
type affine struct {
	A, B uint32
	Even bool
}

func then(f, g affine) affine { return affine{f.A * g.A, f.B*g.A + g.B, f.Even != g.Even} }

// tree returns the sum of the runs from first, of which there are up to count, in the documented grouping.
func tree(terms []float32, first, count int) float32 {
	if count == 1 {
		run := terms[16*first : min(16*first+16, len(terms))]
		sum := run[0]
		for _, x := range run[1:] {
			sum += x
		}
		return sum
	}
	if 16*(first+count/2) >= len(terms) {
		return tree(terms, first, count/2)
	}
	return tree(terms, first, count/2) + tree(terms, first+count/2, count/2)
}

func prefixes(terms []float32, initial float32) (out []float32) {
	for run := 0; 16*run < len(terms); run++ {
		sum := initial
		for count := 1 << 20; count > 0; count /= 2 {
			if run&count != 0 {
				sum += tree(terms, run&^(2*count-1), count)
			}
		}
		for _, x := range terms[16*run : min(16*run+16, len(terms))] {
			sum += x
			out = append(out, sum)
		}
	}
	return out
}

func TestAnywhereFolds(t *testing.T) {
	for _, n := range sizes() {
		maps := randoms(n, func(r *rand.Rand) affine { return affine{r.Uint32() | 1, r.Uint32(), r.IntN(2) == 0} })
		start := affine{3, 5, true}
		last := start
		want := mapped(maps, func(_ int, f affine) affine { last = then(last, f); return last })
		expect(t, "an ordered scan", skel.Scan(skel.From(maps), start, then), want)
		if got, err := skel.Reduce(skel.From(maps), start, then); got != last || err != nil {
			t.Fatalf("%d maps compose to %v, not %v: %v", n, got, last, err)
		}

		data := randoms(n, (*rand.Rand).Int64)
		terms, sum := mapped(data, func(_ int, x int64) float32 { return low(x * x) }), float32(0.3)
		if n > 0 {
			sum += tree(terms, 0, 1<<20)
		}
		if got, err := skel.Reduce(skel.Map(skel.Map(skel.From(data), square), low), 0.3, addFloats); got != sum || err != nil {
			t.Fatalf("%d terms add up to %v, not %v: %v", n, got, sum, err)
		}
		expect(t, "a scan of floats", skel.Scan(skel.Map(skel.Map(skel.From(data), square), low), 0.3, addFloats), prefixes(terms, 0.3))
	}
}

// With elements this large, a block of a device has few lanes and takes several tiles.
func TestAnywhereFoldsOfLargeElements(t *testing.T) {
	type wide = [25]affine
	compose := func(f, g wide) wide {
		for i := range f {
			f[i] = then(f[i], g[i])
		}
		return f
	}
	maps := randoms(5000, func(r *rand.Rand) (f wide) {
		f[0], f[24] = affine{A: r.Uint32() | 1, B: 1}, affine{A: 3, B: r.Uint32()}
		return f
	})
	last := maps[7]
	expect(t, "scan", skel.Scan(skel.From(maps), maps[7], compose), mapped(maps, func(_ int, f wide) wide { last = compose(last, f); return last }))
	if got, err := skel.Reduce(skel.From(maps), maps[7], compose); got != last || err != nil {
		t.Fatal(got, last, err)
	}
}

// beyond is what a border puts at an index, written in another way than the library's.
func beyond(border skel.Border, i, n int) (int, bool) {
	for i < 0 || i >= n {
		switch {
		case border == skel.Zero:
			return 0, false
		case border == skel.Clamp || n == 1:
			i = min(max(i, 0), n-1)
		case border == skel.Wrap && i < 0:
			i += n
		case border == skel.Wrap:
			i -= n
		case i < 0:
			i = -i
		default:
			i = 2*(n-1) - i
		}
	}
	return i, true
}

func hashWindow(window []int16, seed uint64) uint64 {
	for _, x := range window {
		seed = mix(seed, uint64(x))
	}
	return seed
}

func hashSquare(w skel.Window[int16]) (hash uint64) {
	for down := -w.Radius(); down <= w.Radius(); down++ {
		for right := -w.Radius(); right <= w.Radius(); right++ {
			hash = mix(hash, uint64(w.At(down, right)))
		}
	}
	return hash
}

func cell(row, column int) int16 { return int16(row*1009 + column*7 + 1) }

func TestAnywhereStencils(t *testing.T) {
	for i, shape := range [][3]int{{0, 0, 1}, {0, 5, 1}, {1, 1, 2}, {1, 9000, 1}, {9000, 1, 2}, {2, 3, 7}, {7, 5, 0}, {3, 3001, 1}, {97, 101, 2}, {64, 128, 1}, {300, 31, 5}} {
		rows, columns, radius := shape[0], shape[1], shape[2]
		cells := mapped(make([]int16, rows*columns), func(i int, _ int16) int16 { return cell(i/columns, i%columns) })
		for _, border := range []skel.Border{skel.Zero, skel.Clamp, skel.Wrap, skel.Mirror} {
			at := func(row, column, rows, columns int) int16 {
				row, inRows := beyond(border, row, rows)
				if column, inColumns := beyond(border, column, columns); inRows && inColumns {
					return cells[row*columns+column]
				}
				return 0
			}
			m := skel.GenerateMatrix(rows, columns, cell)
			expect(t, "a square stencil", skel.Stencil2D(m, radius, border, hashSquare).Vector(), mapped(cells, func(i int, _ int16) (hash uint64) {
				for k := range (2*radius + 1) * (2*radius + 1) {
					hash = mix(hash, uint64(at(i/columns+k/(2*radius+1)-radius, i%columns+k%(2*radius+1)-radius, rows, columns)))
				}
				return hash
			}))
			reach := radius * i
			expect(t, "a stencil", skel.StencilWith(m.Vector(), reach, border, 9, hashWindow), mapped(cells, func(i int, _ int16) uint64 {
				return hashWindow(mapped(make([]int16, 2*reach+1), func(k int, _ int16) int16 { return at(0, i+k-reach, 1, len(cells)) }), 9)
			}))
		}
	}
}

func TestAnywhereMatrices(t *testing.T) {
	const rows, columns = 90, 71
	ramp := skel.GenerateMatrixWith(rows, columns, 1000, func(row, column, width int) int64 { return int64(row*width + column) })
	slope := skel.Stencil2DWith(ramp, 1, skel.Clamp, 1, func(w skel.Window[int64], down int) int64 { return w.At(down, 0) - w.At(0, 0) })
	line := skel.Stencil(skel.Generate(rows*columns, index), 1, skel.Zero, func(w []int64) int64 { return w[0] })
	all := skel.ZipMatrix(skel.MapMatrix(slope, square), skel.Reshape(line, rows, columns), add)
	picked := skel.GatherWith(skel.From([]int{0, 5, rows*columns - 1}), all.Vector(), 1, func(i int, all []int64, more int64) int64 { return all[i] + more })
	expect(t, "cells", picked, []int64{1000001, 1000005, rows*columns - 1})
}

func specialInteger(r *rand.Rand) int64 {
	edge := int64(1) << (8<<r.IntN(4) - 1)
	return [...]int64{r.Int64() - r.Int64(), r.Int64N(140) - 70, edge + r.Int64N(3) - 1, -edge, -1, 0}[r.IntN(6)]
}

func specialFloat(r *rand.Rand) float64 {
	sign := float64(2*r.IntN(2) - 1)
	return sign * [...]float64{
		0, math.Inf(1), math.NaN(), 5e-324, 1e-40, float64(r.IntN(20)) / 2, r.NormFloat64(), math.Ldexp(1, r.IntN(70)), math.Ldexp(r.Float64(), r.IntN(70)), 1e300,
	}[r.IntN(10)]
}

func TestAnywhereGoKeepsItsMeaning(t *testing.T) {
	a, b := randoms(3000, specialInteger), randoms(3001, specialInteger)[1:]
	expect(t, "integers", skel.Zip(skel.From(a), skel.From(b), integers), mapped(a, func(i int, x int64) [8]uint64 { return integers(x, b[i]) }))
	expect(t, "order", skel.Map(skel.From(a), order), mapped(a, func(_ int, x int64) [9]int64 { return order(x) }))
	whole := []uint8{9, 8, 7}
	expect(t, "slices", skel.Gather(skel.From(a), skel.From(whole), ownSlices), mapped(a, func(_ int, x int64) uint64 { return ownSlices(x, whole) }))
	expect(t, "structures and control", skel.Zip(skel.Map(skel.From(a), structures), skel.Map(skel.From(a), control), func(x, y uint64) [2]uint64 { return [2]uint64{x, y} }),
		mapped(a, func(_ int, x int64) [2]uint64 { return [2]uint64{structures(x), control(x)} }))
	x, y := randoms(3000, specialFloat), randoms(3001, specialFloat)[1:]
	expect(t, "reals", skel.Zip(skel.From(x), skel.From(y), reals), mapped(x, func(i int, x float64) [32]uint64 { return reals(x, y[i]) }))
}

func TestAnywhereMathIsClose(t *testing.T) {
	data := randoms(1000, (*rand.Rand).Float64)
	got, err := skel.Map(skel.Map(skel.From(data), math.Sqrt), library).Slice()
	for i, x := range data {
		if want := library(math.Sqrt(x)); err != nil || !slices.EqualFunc(got[i][:], want[:], func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
			t.Fatalf("at %v: %v: %v", x, got[i], err)
		}
	}
}

// risky panics in one of several ways at the element that is 1, which no sample holds.
func risky(x int64, table []int64, way int) int64 {
	if x != 1 {
		return x
	}
	var small [1]int64
	switch way {
	case 0:
		return 10 / (x - 1)
	case 1:
		return table[x+2]
	case 2:
		return small[x]
	case 3:
		return x << (x - 2)
	case 4:
		return table[x+1 : x][0]
	}
	panic("on purpose")
}

// endless never returns from 0, which a kernel has in place of a result after a panic.
func endless(x int64) int64 {
	for x&1 == 0 {
		x /= 2
	}
	return x
}

func TestFaultsAreErrors(t *testing.T) {
	data := slices.Repeat([]int64{2}, 50000)
	data[49999] = 1
	for way, want := range []string{"divide by zero", "index out of range [3] with length 3", "index out of range [1] with length 1", "negative shift", "slice bounds", "on purpose"} {
		_, err := skel.Reduce(skel.Map(skel.GatherWith(skel.From(data), skel.From(data[:3]), way, risky), endless), 0, add)
		thrown, ok := errors.AsType[*skel.PanicError](err)
		_, isRuntime := errors.AsType[runtime.Error](err)
		if !ok || !strings.Contains(err.Error(), want) || !strings.HasSuffix(thrown.File, "skel_test.go") || isRuntime != (way < 5) {
			t.Errorf("way %d: %v", way, err)
		}
	}
	_, err := skel.Stencil2D(skel.GenerateMatrix(9, 9, cell), 1, skel.Wrap, func(w skel.Window[int16]) int16 { return w.At(0, 2) }).Vector().Slice()
	if err == nil || !strings.Contains(err.Error(), "skel_test.go") || !strings.Contains(err.Error(), "beyond the radius") {
		t.Errorf("outside the window: %v", err)
	}
}

func TestBadArgumentsAreErrors(t *testing.T) {
	three, four := skel.From([]int64{1, 2, 3}), skel.Generate(4, index)
	released := skel.Map(three, square)
	later := skel.Map(released, square)
	released.Release()
	for name, c := range map[string]struct {
		v    skel.Vector[int64]
		want error
	}{
		"lengths":        {skel.Sort(skel.Zip(three, four, add)), skel.ErrLength},
		"after a filter": {skel.Zip(three, skel.FilterWith(three, 2, isMultiple), add), skel.ErrLength},
		"negative":       {skel.Generate(-1, index), skel.ErrLength},
		"shape":          {skel.Reshape(three, 2, 2).Vector(), skel.ErrLength},
		"shapes":         {skel.ZipMatrix(skel.Reshape(four, 1, 4), skel.Reshape(four, 2, 2), add).Vector(), skel.ErrLength},
		"nil":            {skel.Map[int64, int64](three, nil), skel.ErrArgument},
		"radius":         {skel.Stencil(three, -1, skel.Zero, func(w []int64) int64 { return w[0] }), skel.ErrArgument},
		"released":       {later, skel.ErrReleased},
	} {
		if _, err := skel.Reduce(c.v, 0, add); !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got, err := skel.Map(skel.Vector[int64]{}, square).Slice(); err != nil || !reflect.DeepEqual(got, []int64{}) {
		t.Errorf("the zero vector: %v, %v", got, err)
	}
}

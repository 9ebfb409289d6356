package skel_test

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
)

// The functions here use as much of Go as a device can run. Each is compared with itself, called by Go.

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// mix folds a value into a hash, so that one kernel can check many.
func mix(hash, value uint64) uint64 { return bits.RotateLeft64(hash, 7)*0x9e3779b97f4a7c15 ^ value }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func operators[T integer](a, b T) (hash uint64) {
	results := [...]T{
		a + b, a - b, a * b, -a, ^a, a & b, a | b, a ^ b, a &^ b, a*a*a + 100, min(a, b, 7), max(a, b), a / 3, a % 5,
		a << uint8(b), a >> uint8(b), a << uint64(b), a >> uint64(b), a << (b & 63), a >> 7, 1 << (b & 127), a << 3 >> 3,
	}
	for _, r := range results {
		hash = mix(hash, uint64(r))
	}
	if b != 0 {
		hash = mix(mix(hash, uint64(a/b)), uint64(a%b))
	}
	a++
	b -= 2
	hash = mix(hash, bit(a < b)+2*bit(a+1 > a)+4*bit(a-b >= 0)+8*bit(a == b))
	return mix(mix(hash, math.Float64bits(float64(a))), uint64(math.Float32bits(float32(b)))+uint64(int16(a))+uint64(uint32(b)))
}

func integers(a, b int64) [8]uint64 {
	return [8]uint64{
		operators(int8(a), int8(b)), operators(int16(a), int16(b)), operators(int32(a), int32(b)), operators(a, b),
		operators(uint8(a), uint8(b)), operators(uint16(a), uint16(b)), operators(uint32(a), uint32(b)), operators(uint64(a), uint64(b)),
	}
}

// canonical hides the sign and the payload of a NaN.
func canonical(x float64) uint64 {
	if math.IsNaN(x) {
		return 1
	}
	return math.Float64bits(x)
}

func truncations[T float32 | float64](x T) (hash uint64) {
	for _, r := range [...]uint64{uint64(int8(x)), uint64(int16(x)), uint64(int32(x)), uint64(int64(x)), uint64(uint8(x)), uint64(uint16(x)), uint64(uint32(x)), uint64(x)} {
		hash = mix(hash, r)
	}
	return hash
}

func reals(x, y float64) (out [32]uint64) {
	a, b := float32(x), float32(y)
	z, w := complex(x, y), complex(y*0.5, -1)
	fraction, exponent := math.Frexp(x)
	small := complex64(z) * complex(b, 2)
	for i, r := range [...]float64{
		x + y, x / y, float64(a / b), float64(a * 0.1), min(x, y), max(x, y), float64(min(a, b)), float64(max(a, b)), math.Max(x, y), math.Min(x, y),
		math.Sqrt(x), math.Floor(x), math.Round(x), math.RoundToEven(x), math.Mod(x, y), math.Copysign(3, x), math.FMA(x, y, 1), math.Abs(x),
		math.Ldexp(fraction, exponent-3), real(z * w), imag(z - w + 2i), real(w / z), imag(w / z), imag(z / w), float64(imag(small)), real(-cmplx.Conj(z)),
	} {
		out[i] = canonical(r)
	}
	out[29] = bit(x < y) + 2*bit(!(x >= y)) + 4*bit(x != y) + 8*bit(math.IsInf(x, 0)) + 16*bit(math.Signbit(a2b(x))) + 32*bit(z == w) + uint64(cmp.Compare(x, y)+1)<<8
	out[30], out[31] = truncations(x), truncations(a)
	return out
}

func a2b(x float64) float64 {
	if x != x {
		return 0
	}
	return x
}

type point struct{ X, Y int32 }

func (p point) plus(q point) point { return point{p.X + q.X, p.Y + q.Y} }

type generator struct {
	point
	state uint64
	odd   bool
	seen  [2][3]int16
}

func (g *generator) next() uint64 {
	g.state = g.state*6364136223846793005 + 1442695040888963407
	g.odd = !g.odd
	g.seen[bit(g.odd)][g.state>>62%3]++
	return g.state >> 33
}

type pair[T any] struct{ first, second T }

func (p pair[T]) swapped() pair[T] { return pair[T]{second: p.first, first: p.second} }

func divide(a, b uint64) (quotient, rest uint64, ok bool) {
	if b == 0 {
		return
	}
	quotient, rest = a/b, a%b
	return quotient, rest, true
}

func sum3(a, b uint64, ok bool) uint64 { return a + b + bit(ok) }

func fill(squares *[5]int, from int) {
	for i := range squares {
		squares[i] = (from + i) * (from + i)
	}
}

var (
	primes = [...]uint8{2, 3, 5, 7, 11, 13, 17}
	steps  = []point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
)

func total(s []uint8) (sum uint64) {
	for _, x := range s {
		sum += uint64(x)
	}
	return sum
}

func structures(seed int64) (hash uint64) {
	g := generator{state: uint64(seed)}
	before := g
	for range 5 {
		g.point = g.plus(steps[g.next()%4])
	}
	hash = mix(uint64(g.X), uint64(g.Y)+bit(g == before)+2*bit(g.seen != before.seen)+uint64(g.seen[1][2]))
	p := pair[point]{g.point, point{Y: 9}}.swapped()
	p.first, p.second.X = p.second, p.first.Y
	hash = mix(hash, uint64(p.first.X+p.second.X))

	var squares [5]int
	fill(&squares, int(seed%100))
	i := int(g.next() % 4) //nolint:ineffassign // The next line reads it first.
	i, squares[i] = 4, -1
	squares[0], squares[i] = squares[i], squares[0]
	for at, x := range squares {
		squares[4-at] = 0
		hash = mix(hash, uint64(x))
	}
	sparse := [6]int8{1: 5, 6, 4: -1}
	hash = mix(hash, uint64(sparse[g.next()%6])+sum3(divide(g.next(), g.next()%3))+total(primes[g.next()%3:][1:3:4])+uint64(cap(primes[2:4])))

	count := 0
	bump := func(by int) int { count += by; return count }
	if bump(1) > 5 && bump(10) > 0 || bump(100) < 0 || g.next()%2 == 0 && bump(1000) > 0 {
		count++
	}
	high, low := bits.Mul64(g.state, hash)
	π, __LOCAL, GLOBAL, float, heddle_min := 3, 4, 5, 6, 7 //nolint:revive // C has other uses for these names.
	return mix(mix(hash, high^low), uint64(count+π+__LOCAL+GLOBAL+float+heddle_min+bits.OnesCount64(low)+bits.LeadingZeros32(uint32(high))+bits.TrailingZeros16(uint16(low)<<9)))
}

func control(seed int64) (hash uint64) {
	g := generator{state: uint64(seed)}
outer:
	for i := 0; g.next()%16 != 0 && i < 9; i, hash = i+1, mix(hash, g.next()) {
		for j := range uint8(4) {
			switch n := g.next() % 12; n {
			case 0:
				continue outer
			case 1, g.next() % 5:
				hash++
				fallthrough
			default: //nolint:gocritic // Go allows it anywhere.
				if hash%3 == 0 {
					break
				}
				hash = mix(hash, uint64(j))
			case 7:
				continue
			case 8:
				if i > 3 {
					break outer
				}
			}
			hash = mix(hash, 1)
			j += 2
			hash += uint64(j)
		}
	}
	tries := 0
again:
	tries++
	switch {
	case tries > 4:
		goto done
	case g.next()%2 == 0:
		goto again
	}
	hash = mix(hash, g.next()/(g.next()|1))
done:
	if x := g.next(); x%3 == 0 {
		hash := hash + 1
		return hash
	} else if x%3 == 1 {
		return mix(hash, uint64(tries))
	}
	return
}

func library(x float64) [6]float64 {
	sin, cos := math.Sincos(x)
	return [6]float64{sin, cos, math.Exp(x), math.Pow(2.5, x), math.Atan2(x, 2), cmplx.Abs(complex(x, 1))}
}

func raise(x *int64) int64 {
	*x += 10
	return *x
}

func second[A, B any](_ A, b B) B { return b }

// order mixes reads of variables with calls that change them.
func order(x int64) (out [9]int64) {
	x &= 63
	root, g, table := x*x, generator{}, [4]int64{}
	out[0] = int64(math.Sqrt(float64(root))) + raise(&root)
	out[1] = min(x, 30) + raise(&x)
	out[2] = int64(sum3(0, 0, x > 20 && x < 40)) + x + raise(&x)
	out[3] = [2]int64{x, raise(&x)}[0]
	table[x&3] += raise(&x)
	table[g.state&3] = int64(g.next())
	out[4], out[5] = table[0]+3*table[1], table[2]+3*table[3]
	halve := func() int64 { x /= 2; return 1 }
	out[6] = x - second(x > 50 || x < 35, halve()) + max(x, 1)*halve()
	var rows [2][3]int64
	for i := range rows[x] {
		out[7] += int64(i)
	}
	out[8] = narrow(x) + wide(x)
	return out
}

func same[T comparable](a, b T) int64 { return int64(bit(a == b)) }

func narrow(x int64) int64 {
	type n int8
	return same([1]n{n(x << 8)}, [1]n{})
}

func wide(x int64) int64 {
	type n int64
	return 2 * same([1]n{n(x << 8)}, [1]n{})
}

func weighted(values ...uint8) (sum uint64) {
	for len(values) > 0 {
		sum, values = 3*sum+uint64(values[0]), values[1:]
	}
	return sum
}

// ownSlices cuts its own arrays, and gives them to functions that also get the device's memory.
func ownSlices(x int64, whole []uint8) (hash uint64) {
	digits := [6]uint8{uint8(x), uint8(x >> 8), 3, uint8(x >> 16), 5}
	some := digits[1 : 2+x&3]
	slices.Reverse(some)
	for _, step := range []int64{-1, 3: x} {
		hash = mix(hash, uint64(cmp.Or(step, int64(slices.Max(some)), 7)))
	}
	return mix(hash, weighted()+weighted(1, uint8(x))+weighted(digits[:]...)+weighted(whole[1:]...)+total(some[:cap(some)]))
}

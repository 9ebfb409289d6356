package memory

import (
	"iter"
	"math/bits"
	"slices"
)

// Set is a set of cells. The zero value is empty.
type Set []uint64

// Has reports whether c is in the set.
func (s Set) Has(c *Cell) bool { return c.Number/64 < len(s) && s[c.Number/64]>>(c.Number%64)&1 != 0 }

// HasAny reports whether any of the cells is in the set.
func (s Set) HasAny(cells []*Cell) bool { return slices.ContainsFunc(cells, s.Has) }

// Among yields the cells in the set, given all of them by number.
func (s Set) Among(all []*Cell) iter.Seq[*Cell] {
	return func(yield func(*Cell) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(all[64*i+bits.TrailingZeros64(word)]) {
					return
				}
			}
		}
	}
}

// Add puts cells in the set, and reports whether it grew.
func (s *Set) Add(cells ...*Cell) (grew bool) {
	for _, c := range cells {
		grew = grew || !s.Has(c)
		s.reserve(c.Number/64 + 1)
		(*s)[c.Number/64] |= 1 << (c.Number % 64)
	}
	return grew
}

// Remove takes cells out of the set.
func (s Set) Remove(cells ...*Cell) {
	for _, c := range cells {
		if s.Has(c) {
			s[c.Number/64] &^= 1 << (c.Number % 64)
		}
	}
}

// Merge puts another set in this one, and reports whether it grew.
func (s *Set) Merge(other Set) (grew bool) {
	s.reserve(len(other))
	for i, word := range other {
		grew = grew || word&^(*s)[i] != 0
		(*s)[i] |= word
	}
	return grew
}

func (s *Set) reserve(words int) { *s = append(*s, make(Set, max(0, words-len(*s)))...) }

// Graph holds edges between cells.
type Graph map[*Cell][]*Cell

// Connect adds an edge from each of some cells to each of others.
func (g Graph) Connect(from, to []*Cell) {
	for _, c := range from {
		g[c] = append(g[c], to...)
	}
}

// Spread returns the cells that the given ones lead to, themselves included.
func (g Graph) Spread(from []*Cell) (reached Set) {
	for work := slices.Clone(from); len(work) > 0; {
		c := work[len(work)-1]
		if work = work[:len(work)-1]; reached.Add(c) {
			work = append(work, g[c]...)
		}
	}
	return reached
}

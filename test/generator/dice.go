package generator

import "math/rand/v2"

// dice make every random choice in a kernel.
type dice struct{ source *rand.Rand }

func (d dice) chance(percent int) bool { return d.source.IntN(100) < percent }

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.source.IntN(high-low+1) }

type roller interface{ between(low, high int) int }

// pick returns one of the options. Repeating an option makes it likelier.
func pick[T any](r roller, options ...T) T { return options[r.between(0, len(options)-1)] }

// shuffled returns a copy of items in a random order.
func shuffled[T any](r roller, items []T) []T {
	result := make([]T, len(items))
	for i, item := range items {
		j := r.between(0, i)
		result[i] = result[j]
		result[j] = item
	}
	return result
}

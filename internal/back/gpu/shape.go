package gpu

import "slices"

// Shape is how a kernel is laid over a device. It changes no result. For a product it is the columns, the rows and the depths of
// a thread's tile. Otherwise it is a block's threads along x and y, and the length of a thread's strip, with 0 for the runtime's choice.
type Shape [3]int

// Tuning overrides the model's shapes.
type Tuning struct {
	// Shapes are by the kernel's name. One that does not suit its kernel, as after an edit of the source, is ignored.
	Shapes map[string]Shape
	// Trial, if not 0, gives every kernel its alternative of that number.
	Trial int
}

// Trials is the most alternatives that a kernel has, besides the model's choice.
const Trials = 6

// choose sets the kernel's shape.
func (k *kernel) choose(modelled Shape, alternatives ...Shape) {
	k.shape = modelled
	if tuned, found := k.Tuning.Shapes[k.name]; found && slices.Contains(alternatives, tuned) {
		k.shape = tuned
	}
	if trial := k.Tuning.Trial; trial > 0 && trial <= len(alternatives) {
		k.shape = alternatives[trial-1]
	}
}

// chooseBlock sets the shape of a kernel whose threads never meet.
func (k *kernel) chooseBlock(streams bool) {
	switch axes := len(k.grid); {
	case streams && axes == 2:
		k.choose(Shape{0, 0, longestStrip}, Shape{128, 1, 2}, Shape{128, 1, 4}, Shape{128, 1, 8}, Shape{128, 1, 32}, Shape{256, 1, 8}, Shape{256, 1, 64})
	case streams:
		k.choose(Shape{0, 0, longestStrip}, Shape{32, 8, 4}, Shape{32, 8, 32}, Shape{64, 4, 8}, Shape{64, 4, 64}, Shape{128, 2, 4}, Shape{128, 2, 16})
	case axes == 1:
		k.choose(Shape{}, Shape{32, 1}, Shape{64, 1}, Shape{128, 1}, Shape{256, 1}, Shape{512, 1})
	default:
		k.choose(Shape{}, Shape{16, 16}, Shape{32, 4}, Shape{32, 8}, Shape{64, 4}, Shape{128, 1}, Shape{256, 1})
	}
}

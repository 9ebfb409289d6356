package sorting

import "unsafe"

// Key is the bits of a number.
type Key interface {
	uint8 | uint16 | uint32 | uint64
}

// Order maps the bits of numbers one to one onto keys that rise with them.
type Order struct {
	// Flip is the bits that are always inverted, and Negative those that are if the highest is set. Offset is added last.
	Flip, Negative, Offset uint64
}

// Signed returns the order of signed integers of a size in bytes. That of unsigned ones is the zero Order.
func Signed(size int) Order { return Order{Flip: 1 << (8*size - 1)} }

// Floats returns the order of floating-point numbers of a size in bytes. Its offset carries the positive NaNs round to the front.
func Floats(size int) Order {
	order := Signed(size)
	order.Negative, order.Offset = order.Flip-1, 1<<23-1
	if size == 8 {
		order.Offset = 1<<52 - 1
	}
	return order
}

type order[K Key] struct{ flip, negative, offset K }

// mirrored inverts the negative bits of x, if its highest is set.
func (o order[K]) mirrored(x K) K { return x ^ o.negative&-(x>>(8*unsafe.Sizeof(x)-1)) }

// keys returns those of the numbers, which it writes into room.
func (o order[K]) keys(room, numbers []K) []K {
	room = room[:len(numbers)]
	for i, x := range numbers {
		room[i] = o.mirrored(x) ^ o.flip + o.offset
	}
	return room
}

// restore turns keys back into numbers.
func (o order[K]) restore(keys []K) {
	if o.flip == 0 {
		return
	}
	for i, key := range keys {
		keys[i] = o.mirrored((key - o.offset) ^ o.flip)
	}
}

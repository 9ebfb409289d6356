package lazy

import (
	"fmt"
	"math/bits"
	"reflect"
	"unsafe"

	"heddle/internal/device"
	"heddle/skel/internal/parallel"
	"heddle/skel/internal/sorting"
)

// SortNumbers sorts numbers by their digits. Its op has no function.
type SortNumbers struct{}

// SortBy merges, and keeps equal elements in their order.
type SortBy[T any] struct{ Compare func(a, b T) int }

func (SortNumbers) traits(j *job) traits {
	return traits{name: "sort", passes: 4 * j.root.elem.size(), stored: true, together: true}
}

func (SortBy[T]) traits(j *job) traits {
	return traits{name: "sort", passes: 4 * bits.Len(uint(j.root.length)), stored: true, together: true}
}

func orderOf(elem Element) sorting.Order {
	switch kind := elem.reflected().Kind(); {
	case kind >= reflect.Float32:
		return sorting.Floats(elem.size())
	case kind <= reflect.Int64:
		return sorting.Signed(elem.size())
	}
	return sorting.Order{}
}

func (SortNumbers) onCPU(j *job, over span) (*Store, error) {
	in, out := newFeed(j.root.inputs[0], 0), newStore(j.root.elem, over.len())
	sort := [...]func(to, from unsafe.Pointer, n int, order sorting.Order){1: sortKeys[uint8], 2: sortKeys[uint16], 4: sortKeys[uint32], 8: sortKeys[uint64]}
	sort[out.elem.size()](out.host, in.block(over), over.len(), orderOf(out.elem))
	return out, j.ctx.Err()
}

func sortKeys[K sorting.Key](to, from unsafe.Pointer, n int, order sorting.Order) {
	sorting.Numbers(unsafe.Slice((*K)(to), n), unsafe.Slice((*K)(from), n), order)
}

func (s SortBy[T]) onCPU(j *job, over span) (*Store, error) {
	in, out := newFeed(j.root.inputs[0], 0), newStore(j.root.elem, over.len())
	return out, parallel.Guarded(func() {
		sorting.Stable(unsafe.Slice((*T)(out.host), over.len()), unsafe.Slice((*T)(in.block(over)), over.len()), s.Compare)
	})
}

// inPasses sorts by calling pass so many times, each from the last one's result into another buffer.
func (l *launch) inPasses(input *Store, passes int, pass func(number int, to, from *device.Buffer, first device.Number)) (shard, error) {
	source := l.shard(input, l.span)
	buffers := [2]*device.Buffer{l.allocate(l.len() * input.elem.size()), l.allocate(l.len() * input.elem.size())}
	from, first := source.buffer, l.first-source.first
	for number := range passes {
		pass(number, buffers[number%2], from, device.Number(first))
		from, first = buffers[number%2], 0
	}
	return shard{span{0, l.len()}, from}, l.finish()
}

func (SortNumbers) onDevices(j *job, over []part) (*Store, error) {
	elem, order := j.root.elem, orderOf(j.root.elem)
	glue := wordsOf(elem) + fmt.Sprintf("#define FLIP %#xul\n#define NEGATIVE %#xul\n#define OFFSET %#xul\n", order.Flip, order.Negative, order.Offset)
	return j.eachPart(over, elem, func(l *launch) (shard, error) {
		// One thread adds up each digit's counts, so the chunks are few.
		const digits, tile, mostChunks = mostLanes, 16 * mostLanes, 1024
		chunk := tile * pieces(l.len(), tile*mostChunks)
		chunks := pieces(l.len(), chunk)
		places := l.allocate(8 * digits * (chunks + 1))
		return l.inPasses(j.root.inputs[0].store, elem.size(), func(number int, to, from *device.Buffer, first device.Number) {
			common := []device.Argument{from, places, first, device.Number(l.len()), device.Number(chunk), device.Number(8 * number)}
			l.startAlone(glue, "radix.h", "heddle_count_digits", chunks, common...)
			l.startAlone(glue, "radix.h", "heddle_place_digits", 1, places, device.Number(chunks))
			l.startAlone(glue, "radix.h", "heddle_deal_digits", chunks, append(common, to)...)
		})
	})
}

func (SortBy[T]) onDevices(j *job, over []part) (*Store, error) {
	return j.eachPart(over, j.root.elem, func(l *launch) (shard, error) {
		const mostEach = 8
		l.defineElement(j.root.inputs[0])
		l.defineOperator(j.root, "long")
		return l.inPasses(j.root.inputs[0].store, max(1, bits.Len(uint(l.len()-1))), func(number int, to, from *device.Buffer, first device.Number) {
			each := min(2<<number, mostEach)
			l.start("merge.h", "heddle_merge", pieces(l.len(), each*mostLanes), mostLanes, to, from, first, device.Number(1<<number), device.Number(each))
		})
	})
}

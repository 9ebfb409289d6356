package lazy

import (
	"unsafe"

	"heddle/internal/device"
	"heddle/skel/internal/parallel"
	"heddle/skel/kernel"
)

// Filter gives the elements for which its op, a map, gives true.
type Filter struct{}

func (Filter) traits(*job) traits { return traits{name: "filter", passes: 2, stored: true} }

// Each goroutine gathers what it keeps in slabs, from which the result is joined once its length is known.
func (Filter) onCPU(j *job, over span) (*Store, error) {
	type kept struct {
		data       unsafe.Pointer
		count, end int
	}
	elem, length := j.root.elem, blockLength(over.len(), j.widest())
	blocks := make([]kept, pieces(over.len(), length))
	slabLength := length * min(len(blocks), 16)
	err := j.eachBlock(over, length, func() func(int) {
		input, test, keep := newFeed(j.root.inputs[0], length), newStep(j.root.alone(), j.root.op.Kind, length), make([]bool, length)
		var slab unsafe.Pointer
		used := slabLength
		return func(number int) {
			block := over.piece(number, length)
			test.Operands[0].Data = input.block(block)
			test.call(unsafe.Pointer(&keep[0]), block)
			if used+length > slabLength {
				slab, used = elem.make(slabLength), 0
			}
			to := at(elem, slab, used)
			blocks[number] = kept{data: to, count: elem.compact(to, test.Operands[0].Data, keep[:block.len()])}
			used += blocks[number].count
		}
	})
	if err != nil {
		return nil, err
	}
	total := 0
	for i := range blocks {
		total += blocks[i].count
		blocks[i].end = total
	}
	out := newStore(elem, total)
	join := func(number int) {
		if b := blocks[number]; b.count > 0 {
			elem.copy(at(elem, out.host, b.end-b.count), b.data, b.count)
		}
	}
	if total < short {
		for number := range blocks {
			join(number)
		}
	} else {
		parallel.Each(len(blocks), join)
	}
	return out, nil
}

func (Filter) inOneBlock(elem Element, test func(*kernel.Block), b *kernel.Block) *Store {
	keep, out := make([]bool, b.Len), newStore(elem, b.Len)
	b.Out = unsafe.Pointer(&keep[0])
	test(b)
	out.length = elem.compact(out.host, b.Operands[0].Data, keep)
	return out
}

// alone returns t with nothing fused into it.
func (t *term) alone() *term {
	alone := *t
	for i, input := range t.inputs {
		if input != nil {
			alone.inputs[i] = &term{elem: input.elem}
		}
	}
	return &alone
}

func (Filter) onDevices(j *job, over []part) (*Store, error) {
	test, input := *j.root, j.root.inputs[0].store
	test.elem = Of[bool]{}
	chunk := chunkOf(j.root.length)
	return j.eachPart(over, input.elem, func(l *launch) (shard, error) {
		l.defineElement(&test)
		chunks := pieces(l.len(), chunk)
		keep, counts, starts := l.allocate(l.len()), l.allocate(8*chunks), make([]int, chunks)
		l.start("mark.h", "heddle_mark", chunks, mostLanes, keep, counts, device.Number(chunk))
		bytes := bytesAt(Of[int]{}, unsafe.Pointer(&starts[0]), chunks)
		l.read(counts, bytes)
		total := 0
		for i, count := range starts {
			starts[i], total = total, total+count
		}
		out, from := l.allocate(total*input.elem.size()), l.shard(input, l.span)
		l.startAlone(wordsOf(input.elem), "compact.h", "heddle_compact", chunks, out, from.buffer, keep, l.upload(bytes),
			device.Number(l.first-from.first), device.Number(l.len()), device.Number(chunk))
		return shard{span{0, total}, out}, l.finish()
	})
}

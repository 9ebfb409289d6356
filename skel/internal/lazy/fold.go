package lazy

import (
	"fmt"
	"math/bits"
	"unsafe"

	"heddle/internal/device"
	"heddle/skel/internal/parallel"
	"heddle/skel/kernel"
)

// Fold is what reductions and scans share. Both take runs of elements from left to right, and combine the runs' sums in pairs,
// level by level. Blocks, tiles and parts are powers of two long, so their lengths never show in a result.
type Fold[T any] struct {
	Initial T
	Op      func(T, T) T
}

// Reduction gives the initial value combined with the sum of all the elements.
type Reduction[T any] struct{ Fold[T] }

// Scan gives the initial value combined with the elements up to each.
type Scan[T any] struct{ Fold[T] }

// Sum is the loop of a [kernel.Reduce].
func (f *Fold[T]) Sum(b *kernel.Block) {
	in, sums, op := kernel.In[T](b, 0), kernel.Sums[T](b), f.Op
	for r := range sums {
		first, end := b.Run(r)
		sum := in[first]
		for _, x := range in[first+1 : end] {
			sum = op(sum, x)
		}
		sums[r] = sum
	}
	kernel.Climb(sums, op)
}

// total returns the sum of all that a Fenwick tree holds.
func (f *Fold[T]) total(tree []T) T {
	end := len(tree)
	sum := tree[end-1]
	for end &= end - 1; end > 0; end &= end - 1 {
		sum = f.Op(tree[end-1], sum)
	}
	return sum
}

// result combines the sums of equal stretches of the elements.
func (f *Reduction[T]) result(sums []T) (*Store, error) {
	result := []T{f.Initial}
	return Borrow(result), parallel.Guarded(func() {
		if kernel.Climb(sums, f.Op); len(sums) > 0 {
			result[0] = f.Op(f.Initial, f.total(sums))
		}
	})
}

// foldLength is blockLength for whole runs.
func (j *job) foldLength(over span) int {
	if j.root.inputs[0].op == nil && over.len() < short {
		return 16 * kernel.Run
	}
	return max(blockLength(over.len(), j.widest()), kernel.Run)
}

func (f *Reduction[T]) onCPU(j *job, over span) (*Store, error) {
	length := j.foldLength(over)
	// A piece of work is several blocks if there would otherwise be many sums to keep.
	group := max(1, chunkOf(over.len())/length/(4*parallel.Cores()))
	group = 1 << bits.Len(uint(group)/2)
	sums := make([]T, pieces(over.len(), length*group))
	err := j.eachBlock(over, length*group, func() func(int) {
		s, scratch := newStep(j.root, kernel.Reduce, length), make([]T, group+length/kernel.Run)
		return func(number int) {
			piece := over.piece(number, length*group)
			totals, tree := scratch[:pieces(piece.len(), length)], scratch[group:]
			for b := range totals {
				s.into(unsafe.Pointer(&tree[0]), piece.piece(b, length))
				totals[b] = f.total(tree[:pieces(s.Len, kernel.Run)])
			}
			kernel.Climb(totals, f.Op)
			sums[number] = f.total(totals)
		}
	})
	if err != nil {
		return nil, err
	}
	return f.result(sums)
}

func (f *Reduction[T]) inOneBlock(_ Element, run func(*kernel.Block), b *kernel.Block) *Store {
	tree := make([]T, pieces(b.Len, kernel.Run))
	b.Out = unsafe.Pointer(&tree[0])
	run(b)
	tree[0] = f.Op(f.Initial, f.total(tree))
	return Borrow(tree[:1])
}

func (f *Scan[T]) sweep(b *kernel.Block) {
	out, in, before := kernel.Out[T](b), kernel.In[T](b, 0), kernel.Whole[T](b, 1)
	kernel.Descend(before, kernel.Whole[T](b, 2), f.Op)
	for r, sum := range before {
		first, end := b.Run(r)
		kernel.ScanRun(out[first:end], in[first:end], sum, f.Op)
	}
}

func (f *Scan[T]) inOneBlock(elem Element, sum func(*kernel.Block), b *kernel.Block) *Store {
	runs := pieces(b.Len, kernel.Run)
	scratch, out := make([]T, 2*runs), newStore(elem, b.Len)
	scratch[0], b.Out = f.Initial, unsafe.Pointer(&scratch[runs])
	sum(b)
	b.Out, b.Operands[1], b.Operands[2] = out.host, operandOf(scratch[:runs]), operandOf(scratch[runs:])
	f.sweep(b)
	return out
}

func operandOf[T any](elements []T) kernel.Operand {
	return kernel.Operand{Data: unsafe.Pointer(&elements[0]), Len: len(elements)}
}

// The first pass leaves a tree of each block's runs, and the elements too if they were not stored. The second scans the runs.
func (f *Scan[T]) onCPU(j *job, over span) (*Store, error) {
	length, out := j.foldLength(over), newStore(j.root.elem, over.len())
	runs, input, summing := length/kernel.Run, j.root.inputs[0], *j.root
	if input.op != nil {
		summing.inputs[0] = &term{elem: out.elem, host: out.host, origin: over.first}
	}
	trees, sums := make([]T, pieces(over.len(), kernel.Run)), make([]T, pieces(over.len(), length))
	treeOf := func(number int) []T { return trees[number*runs : min((number+1)*runs, len(trees))] }
	err := j.eachBlock(over, length, func() func(int) {
		maker, summer := newFeed(input, length).step, newStep(&summing, kernel.Reduce, length)
		return func(number int) {
			if maker != nil {
				maker.into(at(out.elem, out.host, number*length), over.piece(number, length))
			}
			summer.into(unsafe.Pointer(&treeOf(number)[0]), over.piece(number, length))
			sums[number] = f.total(treeOf(number))
		}
	})
	if err != nil || len(sums) == 0 {
		return out, err
	}
	starts := make([]T, len(sums))
	starts[0] = f.Initial
	if err := parallel.Guarded(func() { kernel.Climb(sums, f.Op); kernel.Descend(starts, sums, f.Op) }); err != nil {
		return nil, err
	}
	return out, j.eachBlock(over, length, func() func(int) {
		s, before := newStep(&summing, kernel.Scan, length), make([]T, runs)
		if s.Operands = s.operands[:3]; !s.generated {
			s.run = f.sweep
		}
		return func(number int) {
			tree := treeOf(number)
			before[0] = starts[number]
			s.Operands[1], s.Operands[2] = operandOf(before[:len(tree)]), operandOf(tree)
			s.into(at(out.elem, out.host, number*length), over.piece(number, length))
		}
	})
}

// foldLanes returns the threads of a block that has a run for each in shared memory, or 0 if none fits.
func foldLanes(elem Element) int {
	const sharedBytes, stacked = 32 << 10, 36
	fitting := (sharedBytes/max(elem.size(), 1) - stacked) / (kernel.Run + 2)
	if fitting < 1 {
		return 0
	}
	return min(1<<bits.Len(uint(fitting)/2), mostLanes)
}

func (*Reduction[T]) traits(j *job) traits {
	return traits{name: "reduce", passes: 1, unfit: foldLanes(j.root.elem) == 0}
}

func (*Scan[T]) traits(j *job) traits {
	return traits{name: "scan", passes: 2, unfit: foldLanes(j.root.elem) == 0}
}

// defineFold defines the elements and their operator, and returns the threads of a block.
func (l *launch) defineFold(t *term) int {
	lanes := foldLanes(t.elem)
	l.defineElement(t.inputs[0])
	l.defineOperator(t, "element")
	fmt.Fprintf(&l.glue, "#define LANES %d\n#define RUN %d\n", lanes, kernel.Run)
	l.glue.WriteString(template("tile.h"))
	return lanes
}

func (f *Reduction[T]) onDevices(j *job, over []part) (*Store, error) {
	chunk := chunkOf(j.root.length)
	partial, err := j.eachPart(over, j.root.elem, func(l *launch) (shard, error) {
		lanes, chunks := l.defineFold(j.root), pieces(l.len(), chunk)
		sums := l.allocate(chunks * j.root.elem.size())
		l.start("reduce.h", "heddle_reduce", chunks, lanes, sums, device.Number(chunk))
		return shard{span{0, chunks}, sums}, l.finish()
	})
	if err != nil {
		return nil, err
	}
	defer partial.recycle()
	sums, n, err := partial.whole()
	if err != nil {
		return nil, err
	}
	return f.result(unsafe.Slice((*T)(sums), n))
}

// Each tile waits for the sums of those before it, so the devices take turns, and pass on the tree of those sums.
func (f *Scan[T]) onDevices(j *job, over []part) (*Store, error) {
	if len(over) > 1 {
		if err := j.cut(j.root.inputs[0]); err != nil {
			return nil, err
		}
	}
	elem, origin := j.root.elem, over[0].first
	tile, nodeBytes := foldLanes(elem)*kernel.Run, 4*pieces(elem.size(), 2)
	tree := make([]byte, pieces(over[len(over)-1].end-origin, tile)*nodeBytes)
	var shards []shard
	for i, p := range over {
		l := j.newLaunch(p)
		lanes, out, nodes := l.defineFold(j.root), l.allocate(p.len()*elem.size()), l.upload(tree)
		fmt.Fprintf(&l.glue, "#define INITIAL %s\n", l.value("element", bytesAt(elem, unsafe.Pointer(&f.Initial), 1)))
		l.start("scan.h", "heddle_scan", pieces(p.len(), tile), lanes, out, nodes, device.Number((p.first-origin)/tile))
		if i < len(over)-1 {
			l.read(nodes, tree)
		}
		if err := l.finish(); err != nil {
			return nil, err
		}
		shards = append(shards, shard{span{0, p.len()}, out})
	}
	return joined(elem, shards), nil
}

package lazy

import (
	"context"
	"fmt"
	"iter"
	"unsafe"

	"heddle/skel/kernel"
)

// Algorithm is a way to make elements from a chain of skeletons. It works over a span of the chain's indices, and numbers its results from 0.
type Algorithm interface {
	onCPU(j *job, over span) (*Store, error)
	onDevices(j *job, over []part) (*Store, error)
	traits(j *job) traits
}

// traits are what it takes to place an algorithm.
type traits struct {
	name string
	// passes is how much more it costs than its function on each element.
	passes int
	// stored is set if its input must be stored first on devices, together if that is so on the CPU too and one device must have it all.
	stored, together bool
	// unfit is set if no device can run it.
	unfit bool
}

// destination is where a result is wanted.
type destination uint8

const (
	anywhere destination = iota
	home
)

// term is a skeleton with those that are fused into it, or else elements that are stored.
type term struct {
	elem   Element
	length int
	op     *Op
	inputs [2]*term
	whole  *Store

	store *Store
	// host is where the CPU finds the element of store that has the index origin.
	host   unsafe.Pointer
	origin int
}

func stored(s *Store) *term { return &term{elem: s.elem, length: s.length, store: s} }

// all yields t and the terms below it.
func (t *term) all() iter.Seq[*term] { return func(yield func(*term) bool) { t.walk(yield) } }

func (t *term) walk(yield func(*term) bool) bool {
	return t == nil || yield(t) && t.inputs[0].walk(yield) && t.inputs[1].walk(yield)
}

// job is one pass over some elements.
type job struct {
	ctx       context.Context
	algorithm Algorithm
	root      *term
	to        destination
	// temporary are stores that nothing reads after the job.
	temporary []*Store
	// code has the functions for devices, if the job is to run there.
	code *kernel.Package
}

// evaluate runs op, after whatever it reads that cannot be fused into it.
func evaluate(ctx context.Context, elem Element, length int, op *Op, to destination) (*Store, error) {
	if store, err := evaluateBrief(ctx, elem, length, op); store != nil || err != nil {
		return store, err
	}
	j := &job{ctx: ctx, algorithm: op.Algorithm, to: to}
	if j.algorithm == nil {
		j.algorithm = mapping{}
	}
	defer j.finish()
	var err error
	// A skeleton that runs at once ends a chain, as the program may go on to read its input.
	if j.root, err = j.expand(elem, length, op, op.Algorithm != nil || op.runsAtOnce()); err != nil {
		return nil, err
	}
	return j.run()
}

func (j *job) finish() {
	for _, store := range j.temporary {
		store.recycle()
	}
}

// expand returns the term for op. last is set if its inputs end their chains.
func (j *job) expand(elem Element, length int, op *Op, last bool) (t *term, err error) {
	t = &term{elem: elem, length: length, op: op}
	if op.Whole != nil {
		if t.whole, err = j.value(op.Whole); err != nil {
			return nil, err
		}
		t.length = t.whole.length
	}
	for i, input := range op.Inputs {
		if input == nil {
			break
		}
		if inner := input.pending(last); inner != nil && inner.Algorithm == nil {
			t.inputs[i], err = j.expand(input.elem, input.length, inner, false)
		} else if store, failed := j.value(input); failed == nil {
			t.inputs[i] = stored(store)
		} else {
			err = failed
		}
		if err != nil {
			return nil, err
		}
		if t.length = t.inputs[0].length; t.inputs[i].length != t.length {
			return nil, fmt.Errorf("%w: vectors of %d and %d elements cannot be zipped", ErrLength, t.length, t.inputs[i].length)
		}
	}
	return t, nil
}

// value returns the elements of a vector that the job reads.
func (j *job) value(n *Node) (*Store, error) {
	op := n.pending(true)
	if op == nil {
		return n.kept(j.ctx, anywhere)
	}
	store, err := evaluate(j.ctx, n.elem, n.length, op, anywhere)
	if err == nil {
		j.temporary = append(j.temporary, store)
	}
	return store, err
}

// mapOf returns the job that stores the elements of t.
func (j *job) mapOf(t *term) *job {
	return &job{ctx: j.ctx, algorithm: mapping{}, root: t, code: j.code}
}

// cut computes t by itself, and leaves its elements in its place.
func (j *job) cut(t *term) error {
	if t.op == nil {
		return nil
	}
	inner := j.mapOf(new(*t))
	defer inner.finish()
	store, err := inner.run()
	if err == nil {
		*t, j.temporary = *stored(store), append(j.temporary, store)
	}
	return err
}

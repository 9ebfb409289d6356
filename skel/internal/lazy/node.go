// Package lazy holds vectors that are not computed yet, and computes them on the CPU or on devices.
// It knows their elements only by size, and leaves what needs their types to the loops that it is given.
package lazy

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"heddle/internal/device"
	"heddle/skel/kernel"
)

// The errors of a caller's own making.
var (
	ErrLength   = errors.New("skel: wrong length")
	ErrArgument = errors.New("skel: bad argument")
)

const (
	// Vectors shorter than short are always kept, which costs less than finding out whether they should be.
	short = 1 << 12
	// mostFused limits the skeletons in one loop or kernel.
	mostFused     = 32
	unknownLength = -1
	// A vector is computed unasked once so many skeletons wait behind it, or they hold on to so many vectors and bytes.
	mostWaiting, mostHeld, mostHeldBytes = 64, 8, 64 << 20
)

// Op is a skeleton with its arguments.
type Op struct {
	// Algorithm is nil for one that makes each element by itself.
	Algorithm Algorithm
	Kind      kernel.Kind
	Func      kernel.Value
	// Loop calls Func, for when heddle skel has written no loop that does.
	Loop func(*kernel.Block)
	// Inputs are read one element at a time. Whole is read anywhere, or through windows.
	Inputs [2]*Node
	Whole  *Node
	// Parameter, if not nil, holds the function's last argument.
	Parameter *Store
	Grid
}

// Grid is the shape of a skeleton that works by rows.
type Grid struct {
	Columns, Radius int
	Border          Border
}

// Node is a vector.
type Node struct {
	elem Element
	// length is unknownLength after a filter. fused counts the skeletons that computing the vector may take in one go.
	length, fused int
	use           kernel.Use
	readers       atomic.Int32
	// waiting counts the skeletons up to this one that are still to run, and held the stored vectors that they read. One on two paths counts twice.
	waiting, held atomic.Int32

	// Exactly one of op, store and err is set.
	mutex sync.Mutex
	op    *Op
	store *Store
	err   error
}

// Failed returns a vector that gives an error to whatever reads it.
func Failed(elem Element, err error) *Node { return &Node{elem: elem, length: unknownLength, err: err} }

// Holding returns a vector of the elements in a store.
func Holding(store *Store) *Node { return &Node{elem: store.elem, length: store.length, store: store} }

// New returns the vector that op will make. Only an op with no input needs to be given its length.
// The program's own call must be so many calls above the caller.
func New(elem Element, length int, op *Op, calls int) *Node {
	if err := op.check(length); err != nil {
		return Failed(elem, err)
	}
	n := &Node{elem: elem, length: length, use: kernel.Again, op: op}
	fused := 1 + op.read()
	if source := op.source(); source != nil {
		n.length = source.length
	}
	if (n.length >= short || n.length == unknownLength) && fused < mostFused {
		var site [1]uintptr
		runtime.Callers(3+calls, site[:])
		n.use = kernel.UseAt(site[0], op.Func)
	}
	if n.use != kernel.Again && op.Algorithm == nil {
		n.fused = fused
	}
	if _, filters := op.Algorithm.(Filter); filters {
		n.length = unknownLength
	}
	if n.countBacklog() || op.runsAtOnce() {
		_ = n.Compute(context.Background()) // The vector keeps its error.
	}
	return n
}

// runsAtOnce reports whether the function could see later changes to the caller's variables.
func (op *Op) runsAtOnce() bool {
	return op.Kind != 0 && op.Func.Captures() || op.Parameter != nil && !isPlain(op.Parameter.elem)
}

// countBacklog reports whether that of a new vector is too great, as it would be in a loop that reads nothing until its end.
func (n *Node) countBacklog() bool {
	waiting, held, bytes := int32(1), int32(0), 0
	for _, input := range [...]*Node{n.op.Inputs[0], n.op.Inputs[1], n.op.Whole} {
		if input == nil {
			continue
		}
		bytes = max(bytes, input.length*input.elem.size())
		if behind := input.waiting.Load(); behind > 0 {
			waiting, held = waiting+behind, held+input.held.Load()
		} else {
			held++
		}
	}
	n.waiting.Store(waiting)
	n.held.Store(held)
	return waiting >= mostWaiting || held >= mostHeld && bytes >= mostHeldBytes/int(held)
}

func (op *Op) check(length int) error {
	switch {
	case op.Kind != 0 && op.Func.IsNil():
		return fmt.Errorf("%w: the function is nil", ErrArgument)
	case length < 0:
		return fmt.Errorf("%w: %d", ErrLength, length)
	case op.Radius < 0 || op.Radius > mostRadius:
		return fmt.Errorf("%w: the radius is %d, and must be from 0 to %d", ErrArgument, op.Radius, mostRadius)
	case op.Border > Mirror:
		return fmt.Errorf("%w: there is no border %d", ErrArgument, op.Border)
	}
	return nil
}

// source returns the vector whose length the skeleton works over, if there is one.
func (op *Op) source() *Node {
	if op.Inputs[0] != nil {
		return op.Inputs[0]
	}
	return op.Whole
}

// read counts op among the readers of its vectors, and returns the number of skeletons that may be fused into it.
func (op *Op) read() (fused int) {
	for _, input := range op.Inputs {
		if input != nil {
			input.readers.Add(1)
			fused += input.fused
		}
	}
	if op.Whole != nil {
		op.Whole.readers.Add(1)
	}
	return fused
}

// keeps reports whether the elements should be stored for later readers. last is set if the vector ends a chain.
func (n *Node) keeps(last bool) bool {
	return n.use == kernel.Again || n.readers.Load() > 1 || n.use == kernel.Unknown && last
}

// Compute works out the elements, and keeps them.
func (n *Node) Compute(ctx context.Context) error {
	_, err := n.kept(ctx, anywhere)
	return err
}

func (n *Node) kept(ctx context.Context, to destination) (*Store, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.op == nil {
		return n.store, n.err
	}
	store, err := evaluate(ctx, n.elem, n.length, n.op, to)
	if err == nil || ctx.Err() == nil {
		n.op, n.store, n.err = nil, store, err
		n.waiting.Store(0)
	}
	return store, err
}

// pending returns the skeleton that the caller should run for its own use, or nil if the vector keeps its elements.
func (n *Node) pending(last bool) *Op {
	if n.keeps(last) {
		return nil
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.op
}

// Len returns the number of elements, which it computes if they come from a filter.
func (n *Node) Len() (int, error) {
	if n.length != unknownLength {
		return n.length, nil
	}
	store, err := n.kept(context.Background(), anywhere)
	if err != nil {
		return 0, err
	}
	return store.length, nil
}

// Take returns elements that the caller may change.
func (n *Node) Take() (unsafe.Pointer, int, error) {
	n.readers.Add(1)
	if op := n.pending(true); op != nil {
		store, err := evaluate(context.Background(), n.elem, n.length, op, home)
		if err != nil {
			return nil, 0, err
		}
		defer store.recycle()
		return store.whole()
	}
	store, err := n.kept(context.Background(), home)
	if err != nil {
		return nil, 0, err
	}
	data, err := store.copyOf(span{0, store.length})
	if err != nil {
		return nil, 0, err
	}
	return data, store.length, nil
}

// View returns the vector's own elements.
func (n *Node) View() (unsafe.Pointer, int, error) {
	store, err := n.kept(context.Background(), home)
	if err != nil {
		return nil, 0, err
	}
	return store.whole()
}

// Release frees the elements, and makes any further use an error.
func (n *Node) Release() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.store != nil {
		n.store.drop((*device.Buffer).Free)
	}
	n.op, n.store, n.err = nil, nil, device.ErrReleased
}

// Result runs an op that gives one value, and returns its address.
func Result(elem Element, op *Op) (unsafe.Pointer, error) {
	if err := op.check(0); err != nil {
		return nil, err
	}
	op.read()
	store, err := evaluate(context.Background(), elem, 0, op, anywhere)
	if err != nil {
		return nil, err
	}
	return store.host, nil
}

package lazy

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"heddle/skel/internal/parallel"
	"heddle/skel/kernel"
)

// mostBrief is the most elements for which setting up a job can cost more than the work. They are too few for a device.
const mostBrief = 1024

// briefAlgorithm is one that can take all its elements in one call of its loop.
type briefAlgorithm interface {
	inOneBlock(elem Element, run func(*kernel.Block), b *kernel.Block) *Store
}

// brief says that a function was too quick to share among cores, when it last ran on so many elements.
type brief struct {
	kind   kernel.Kind
	code   kernel.Code
	length int
	// run is the loop that heddle skel has written for it, if there is one.
	run func(*kernel.Block)
	// steady is set if it has too little work for other arguments to make it slow.
	steady bool
}

// briefs is a cache, in which functions may displace each other.
var briefs [509]atomic.Pointer[brief]

func (op *Op) briefSlot() *atomic.Pointer[brief] {
	return &briefs[(uint(op.Func.Code())+uint(op.Kind))%uint(len(briefs))]
}

func (op *Op) briefAlgorithm(length int) briefAlgorithm {
	if length <= 0 || length > mostBrief || op.Whole != nil || op.Kind.ByRows() {
		return nil
	} else if op.Algorithm == nil {
		return mapping{}
	}
	algorithm, _ := op.Algorithm.(briefAlgorithm)
	return algorithm
}

// noteBrief lets the function's next run do without a job.
func (j *job) noteBrief() {
	op := j.root.op
	if op.briefAlgorithm(j.root.length) == nil {
		return
	}
	known := &brief{kind: op.Kind, code: op.Func.Code(), length: j.root.length}
	known.steady = slices.ContainsFunc(kernel.FunctionsOf(known.code), func(f *kernel.Function) bool { return f.Work <= littleWork })
	if s := newStep(j.root.alone(), op.Kind, 0); s.generated {
		known.run = s.run
	}
	op.briefSlot().Store(known)
}

var blocks = sync.Pool{New: func() any { return &kernel.Block{Operands: make([]kernel.Operand, 3)} }}

// evaluateBrief calls the loop of op just once, if it is known to be brief. Otherwise it returns nothing.
func evaluateBrief(ctx context.Context, elem Element, length int, op *Op) (out *Store, err error) {
	if source := op.source(); source != nil {
		length = source.length
	}
	algorithm := op.briefAlgorithm(length)
	if algorithm == nil {
		return nil, nil
	}
	known := op.briefSlot().Load()
	if known == nil || known.code != op.Func.Code() || known.kind != op.Kind || length > 2*known.length {
		return nil, nil
	}
	b, _ := blocks.Get().(*kernel.Block)
	defer blocks.Put(b)
	inputs := op.Inputs[:op.Kind.Inputs()]
	for i, input := range inputs {
		store, err := input.kept(ctx, anywhere)
		if err != nil || store.length != length {
			return nil, err
		}
		if b.Operands[i].Data = store.atHome(); b.Operands[i].Data == nil {
			return nil, nil
		}
	}
	if b.Len = length; op.Parameter != nil {
		b.Operands[len(inputs)].Data = op.Parameter.host
	}
	run := known.run
	if run == nil {
		run = op.Loop
	}
	if !known.steady {
		defer func(started time.Duration) {
			if parallel.Clock()-started > parallel.WorthHelp {
				op.briefSlot().Store(nil)
			}
		}(parallel.Clock())
	}
	if err = ctx.Err(); err == nil {
		err = parallel.Guarded(func() { out = algorithm.inOneBlock(elem, run, b) })
	}
	return out, err
}

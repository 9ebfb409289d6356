package lazy

import (
	"math/bits"
	"unsafe"

	"heddle/skel/internal/parallel"
	"heddle/skel/kernel"
)

// step is a loop with its operands, for one goroutine. It makes a block of elements at a time.
type step struct {
	kernel.Block
	run  func(*kernel.Block)
	term *term
	// feeds fill the operands that change from block to block.
	feeds []feed
	// padded holds the windows at a border.
	padded       unsafe.Pointer
	paddedLength int
	generated    bool

	operands [3]kernel.Operand
	ownFeeds [2]feed
}

// feed gives the blocks of a term's elements.
type feed struct {
	term    *term
	operand int
	// step makes them in scratch, unless they are stored.
	step    *step
	scratch unsafe.Pointer
}

// blockLength returns a power of two, for blocks that stay in the first cache and are enough to share.
func blockLength(n int, elem Element) int {
	const mostBytes = 16 << 10
	length := min(n/(4*parallel.Cores()), mostBytes/max(elem.size(), 8))
	return 1 << bits.Len(uint(length)/2)
}

// newStep returns the longest loop that there is for t and the terms below it, for blocks of up to a length.
func newStep(t *term, kind kernel.Kind, length int) *step {
	s := &step{run: t.op.Loop, term: t}
	s.Operands, s.feeds = s.operands[:0], s.ownFeeds[:0]
	var chain *kernel.Chain
	for _, loop := range kernel.LoopsOf(kind, t.op.Func) {
		if t.isFedBy(loop.Chain) {
			chain, s.run, s.generated = loop.Chain, loop.Run, true
			break
		}
	}
	s.bind(t, chain, length)
	return s
}

// isFedBy reports whether the terms below t are those below the end of a chain.
func (t *term) isFedBy(chain *kernel.Chain) bool {
	for i, link := range chain.Inputs {
		if in := t.inputs[i]; link != nil && (in.op == nil || in.op.Kind != link.Kind || kernel.StandIn(in.op.Func) != link.Code || !in.isFedBy(link)) {
			return false
		}
	}
	return true
}

func (s *step) bind(t *term, chain *kernel.Chain, length int) {
	for i, in := range t.inputs {
		switch {
		case in == nil:
		case chain != nil && i < len(chain.Inputs) && chain.Inputs[i] != nil:
			s.bind(in, chain.Inputs[i], length)
		default:
			f := newFeed(in, length)
			f.operand = len(s.Operands)
			s.feeds, s.Operands = append(s.feeds, f), append(s.Operands, kernel.Operand{})
		}
	}
	if t.whole != nil {
		s.Operands = append(s.Operands, kernel.Operand{Data: t.host, Len: t.whole.length, Radius: t.op.Radius})
	}
	if t.op.Parameter != nil {
		s.Operands = append(s.Operands, kernel.Operand{Data: t.op.Parameter.host})
	}
}

func newFeed(t *term, length int) feed {
	if t.op == nil {
		return feed{term: t}
	}
	return feed{term: t, step: newStep(t, t.op.Kind, length), scratch: t.elem.make(length)}
}

func (f *feed) block(over span) unsafe.Pointer {
	if f.step == nil {
		return at(f.term.elem, f.term.host, over.first-f.term.origin)
	}
	f.step.into(f.scratch, over)
	return f.scratch
}

// into makes a block of elements.
func (s *step) into(out unsafe.Pointer, over span) {
	if s.term.op.Kind.ByRows() {
		s.byRows(out, over)
		return
	}
	for i := range s.feeds {
		s.Operands[s.feeds[i].operand].Data = s.feeds[i].block(over)
	}
	s.call(out, over)
}

func (s *step) call(out unsafe.Pointer, over span) {
	s.Out, s.First, s.Len = out, over.first, over.len()
	s.run(&s.Block)
}

// loops counts those that make a block, and how many of them heddle skel has written.
func (s *step) loops() (all, generated int) {
	if s.generated {
		generated = 1
	}
	for _, f := range s.feeds {
		if f.step != nil {
			inner, innerGenerated := f.step.loops()
			all, generated = all+inner, generated+innerGenerated
		}
	}
	return all + 1, generated
}

// bring lets the CPU read what the terms need for some of their elements. Only for all of them do the stores stay on the host.
func (t *term) bring(over span) (err error) {
	for t := range t.all() {
		switch {
		case t.whole != nil:
			t.host, _, err = t.whole.whole()
		case t.store != nil && over.len() == t.length:
			t.origin = 0
			t.host, _, err = t.store.whole()
		case t.store != nil:
			t.origin = over.first
			t.host, err = t.store.copyOf(over)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachBlock shares the blocks of a span among goroutines, each of which gets a function from worker.
func (j *job) eachBlock(over span, length int, worker func() func(number int)) error {
	const surelyLarge = 1 << 16
	return parallel.Work{Pieces: pieces(over.len(), length), Large: over.len() >= surelyLarge, Worker: worker}.Do(j.ctx)
}

// widest returns the largest of the elements that the job makes or reads.
func (j *job) widest() Element {
	widest := j.root.elem
	for t := range j.root.all() {
		if t.elem.size() > widest.size() {
			widest = t.elem
		}
	}
	return widest
}

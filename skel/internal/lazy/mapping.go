package lazy

import "heddle/skel/kernel"

// mapping stores the elements that a chain makes one by one.
type mapping struct{}

func (mapping) traits(*job) traits { return traits{passes: 1} }

func (mapping) onCPU(j *job, over span) (*Store, error) {
	t, length := j.root, blockLength(over.len(), j.widest())
	out := newStore(t.elem, over.len())
	return out, j.eachBlock(over, length, func() func(int) {
		s := newStep(t, t.op.Kind, length)
		return func(number int) { s.into(at(t.elem, out.host, number*length), over.piece(number, length)) }
	})
}

func (mapping) inOneBlock(elem Element, run func(*kernel.Block), b *kernel.Block) *Store {
	out := newStore(elem, b.Len)
	b.Out = out.host
	run(b)
	return out
}

func (mapping) onDevices(j *job, over []part) (*Store, error) {
	return j.eachPart(over, j.root.elem, func(l *launch) (shard, error) {
		l.defineElement(j.root)
		out := l.allocate(l.len() * j.root.elem.size())
		l.start("map.h", "heddle_map", pieces(l.len(), mostLanes*l.steps()), mostLanes, out)
		return shard{span{0, l.len()}, out}, l.finish()
	})
}

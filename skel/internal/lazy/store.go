package lazy

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"heddle/internal/device"
	"heddle/skel/internal/parallel"
)

// span is the indices from first to before end.
type span struct{ first, end int }

func (s span) len() int { return s.end - s.first }

// piece returns one of those into which s is cut, so many indices at a time.
func (s span) piece(number, length int) span {
	return span{s.first + number*length, min(s.first+(number+1)*length, s.end)}
}

func pieces(n, length int) int { return (n + length - 1) / length }

// part is the share of one device.
type part struct {
	span
	device *device.Device
}

// shard is some of a vector's elements on a device.
type shard struct {
	span
	buffer *device.Buffer
}

// Store is elements that never change: on the host, in shards that cover them, or both.
type Store struct {
	elem   Element
	length int
	// regret is the nanoseconds that devices would have saved if the elements, and those they came from, had been there.
	regret atomic.Int64

	mutex  sync.Mutex
	host   unsafe.Pointer
	shards []shard
}

// Borrow returns a store that is the caller's slice.
func Borrow[T any](elements []T) *Store {
	if len(elements) == 0 {
		return newStore(Of[T]{}, 0)
	}
	return &Store{elem: Of[T]{}, length: len(elements), host: unsafe.Pointer(&elements[0])}
}

// Copy returns a store with a copy of the caller's slice.
func Copy[T any](elements []T) *Store {
	if len(elements) < short {
		return Borrow(slices.Clone(elements))
	}
	store := newStore(Of[T]{}, len(elements))
	copyAll(store.elem, store.host, unsafe.Pointer(unsafe.SliceData(elements)), len(elements))
	return store
}

func newStore(elem Element, length int) *Store {
	return &Store{elem: elem, length: length, host: elem.make(length)}
}

// copyAll uses all the cores if that pays, as it soon does where the pages are new.
func copyAll(elem Element, to, from unsafe.Pointer, n int) {
	const bytes = 1 << 20
	if n*elem.size() <= bytes {
		elem.copy(to, from, n)
		return
	}
	length := pieces(bytes, elem.size())
	parallel.Each(pieces(n, length), func(p int) {
		s := span{0, n}.piece(p, length)
		elem.copy(at(elem, to, s.first), at(elem, from, s.first), s.len())
	})
}

// where reports whether the host has the elements, and returns the shards.
func (s *Store) where() (onHost bool, shards []shard) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.host != nil, s.shards
}

// atHome returns the elements if the host has them.
func (s *Store) atHome() unsafe.Pointer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.host
}

// whole brings the elements to the host for good.
func (s *Store) whole() (unsafe.Pointer, int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.host == nil {
		host, err := s.download(s.shards, span{0, s.length})
		if err != nil {
			return nil, 0, err
		}
		s.host = host
	}
	return s.host, s.length, nil
}

// copyOf returns a copy of some elements, on the host.
func (s *Store) copyOf(wanted span) (unsafe.Pointer, error) {
	s.mutex.Lock()
	host, shards := s.host, s.shards
	s.mutex.Unlock()
	if host == nil {
		return s.download(shards, wanted)
	}
	data := s.elem.make(wanted.len())
	copyAll(s.elem, data, at(s.elem, host, wanted.first), wanted.len())
	return data, nil
}

func (s *Store) download(shards []shard, wanted span) (unsafe.Pointer, error) {
	data, next := s.elem.make(wanted.len()), wanted.first
	for next < wanted.end {
		holder, found := holding(shards, func(sh shard) bool { return sh.first <= next && next < sh.end })
		if !found {
			return nil, device.ErrReleased
		}
		end := min(holder.end, wanted.end)
		if err := holder.buffer.Read((next-holder.first)*s.elem.size(), bytesAt(s.elem, at(s.elem, data, next-wanted.first), end-next)); err != nil {
			return nil, err
		}
		next = end
	}
	return data, nil
}

func holding(shards []shard, test func(shard) bool) (shard, bool) {
	for _, sh := range shards {
		if test(sh) {
			return sh, true
		}
	}
	return shard{}, false
}

// on returns a shard that covers a part, on its device. Elements that another device has go through the host.
func (s *Store) on(p part) (shard, error) {
	covers := func(sh shard) bool { return sh.buffer.Device == p.device && sh.first <= p.first && p.end <= sh.end }
	_, shards := s.where()
	if sh, found := holding(shards, covers); found {
		return sh, nil
	}
	host, _, err := s.whole()
	if err != nil {
		return shard{}, err
	}
	buffer, err := p.device.Upload(bytesAt(s.elem, at(s.elem, host, p.first), p.len()))
	if err != nil {
		return shard{}, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.shards = append(s.shards, shard{p.span, buffer})
	return shard{p.span, buffer}, nil
}

// drop gives up the shards.
func (s *Store) drop(giveUp func(*device.Buffer)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, sh := range s.shards {
		giveUp(sh.buffer)
	}
	s.shards = nil
}

func (s *Store) recycle() { s.drop((*device.Buffer).Recycle) }

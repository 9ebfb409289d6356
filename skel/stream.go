package skel

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"

	"heddle/skel/internal/parallel"
)

// Stream is a sequence of items that stages work on at the same time. Nothing runs until it is read, and each read runs it again.
type Stream[T any] struct {
	// start starts the stages. The channel is closed after the last item or the first error, or once the context has ended.
	start func(ctx context.Context, running *sync.WaitGroup) <-chan outcome[T]
}

type outcome[T any] struct {
	item T
	err  error
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// Source returns the stream of the items, such as [slices.Values] gives. A sequence that may block should itself end with the reader's context.
func Source[T any](items iter.Seq[T]) Stream[T] {
	return Stream[T]{func(ctx context.Context, running *sync.WaitGroup) <-chan outcome[T] {
		out := make(chan outcome[T])
		running.Go(func() {
			defer close(out)
			parallel.Watch(func() {
				for item := range items {
					if !send(ctx, out, outcome[T]{item: item}) {
						return
					}
				}
			}, func(err error) {
				if err != nil {
					send(ctx, out, outcome[T]{err: err})
				}
			})
		})
		return out
	}}
}

// Pipe adds a stage that takes one item at a time, while the stages before it go on to the next.
func Pipe[T, U any](in Stream[T], stage func(context.Context, T) (U, error)) Stream[U] {
	return Farm(in, 1, stage)
}

// Farm adds a stage that takes up to so many items at a time, or one for each core if that is 0, and keeps their order.
// The vectors that its workers compute go to whichever device has the least to do.
func Farm[T, U any](in Stream[T], workers int, stage func(context.Context, T) (U, error)) Stream[U] {
	const mostWorkers = 1 << 16
	workers = min(cmp.Or(workers, parallel.Cores()), mostWorkers)
	return Stream[U]{func(ctx context.Context, running *sync.WaitGroup) <-chan outcome[U] {
		out := make(chan outcome[U], 1)
		if workers < 0 {
			out <- outcome[U]{err: fmt.Errorf("%w: a farm of %d workers", ErrArgument, workers)}
			close(out)
			return out
		}
		// Results wait in the order of their items. Workers may get a little ahead of a slow one.
		items, awaited, busy := in.open(ctx, running), make(chan chan outcome[U], 2*workers), make(chan struct{}, workers)
		running.Go(func() {
			defer close(awaited)
			for next := range items {
				result := make(chan outcome[U], 1)
				if !send(ctx, busy, struct{}{}) || !send(ctx, awaited, result) {
					return
				}
				running.Go(func() {
					defer func() { <-busy }()
					apply(ctx, stage, next, result)
				})
			}
		})
		running.Go(func() {
			defer close(out)
			for result := range awaited {
				select {
				case next := <-result:
					if !send(ctx, out, next) || next.err != nil {
						return
					}
				case <-ctx.Done():
					return
				}
			}
		})
		return out
	}}
}

func apply[T, U any](ctx context.Context, stage func(context.Context, T) (U, error), to outcome[T], result chan<- outcome[U]) {
	made := outcome[U]{err: to.err}
	parallel.Watch(func() {
		if to.err == nil {
			made.item, made.err = stage(ctx, to.item)
		}
	}, func(err error) { result <- outcome[U]{made.item, cmp.Or(err, made.err)} })
}

// The zero Stream is empty.
func (s Stream[T]) open(ctx context.Context, running *sync.WaitGroup) <-chan outcome[T] {
	if s.start == nil {
		s = Source(func(func(T) bool) {})
	}
	return s.start(ctx, running)
}

// All runs the stream, and yields its items in order. An error is yielded last: that of the first item that has one, or the context's.
// When the loop ends, early or not, the stages' context has been cancelled and they have all returned.
func (s Stream[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		stages, cancel := context.WithCancel(ctx)
		defer cancel()
		for next := range s.open(stages, &running) {
			if !yield(next.item, next.err) || next.err != nil {
				return
			}
		}
		if ctx.Err() != nil {
			yield(*new(T), ctx.Err())
		}
	}
}

// Collect runs the stream, and returns its items up to any error.
func (s Stream[T]) Collect(ctx context.Context) (items []T, err error) {
	for item, err := range s.All(ctx) {
		if err != nil {
			return items, err
		}
		items = append(items, item)
	}
	return items, nil
}

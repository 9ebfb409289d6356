// Package parallel shares numbered pieces of work among goroutines.
package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// WorthHelp is the least work for which other goroutines are woken.
const WorthHelp = 30 * time.Microsecond

// Work is Pieces calls of the functions that Worker returns, one for each goroutine.
type Work struct {
	Pieces int
	// Large work gets all the cores at once. Any other gets them when it proves slow.
	Large  bool
	Worker func() func(piece int)
}

// Cores returns the number of goroutines that share work.
func Cores() int { return runtime.GOMAXPROCS(0) }

type team struct {
	Work
	ctx  context.Context
	next atomic.Int64
	// end is the first piece that has failed, with err, or else the number of pieces.
	end     atomic.Int64
	mutex   sync.Mutex
	err     error
	helpers sync.WaitGroup
}

// Do returns when all is done. Its error is the context's, or the panic of the first piece that has one.
func (w Work) Do(ctx context.Context) error {
	if w.Pieces == 0 {
		return nil
	}
	t := &team{Work: w, ctx: ctx}
	t.end.Store(int64(w.Pieces))
	if w.Large {
		t.recruit()
	}
	t.work(!w.Large)
	t.helpers.Wait()
	return t.err
}

// Each calls do for each of a few large pieces. A panic in one goes on in the caller.
func Each(pieces int, do func(piece int)) { EachWith(pieces, func() func(int) { return do }) }

// EachWith is [Each] with a function for each goroutine.
func EachWith(pieces int, worker func() func(piece int)) {
	if err := (Work{Pieces: pieces, Large: true, Worker: worker}).Do(context.Background()); err != nil {
		panic(err)
	}
}

func (t *team) recruit() {
	for range min(Cores(), t.Pieces) - 1 {
		t.helpers.Go(func() {
			Watch(func() { t.work(false) }, func(err error) {
				if err != nil {
					t.fail(-1, err)
				}
			})
		})
	}
	// The scheduler keeps the newest goroutine for this core, and is slow to let another take it.
	go func() {}()
}

var epoch = time.Now()

// Clock reads the time more cheaply than [time.Now].
func Clock() time.Duration { return time.Since(epoch) }

func (t *team) work(alone bool) {
	var piece int
	defer func() {
		if thrown := recover(); thrown != nil {
			t.fail(piece, recovered(thrown))
		}
	}()
	do, done := t.Worker(), t.ctx.Done()
	if alone && t.Pieces > 1 {
		started := Clock()
		// The clock is read after 1, 4, 16 and so on pieces.
		for look := 1; piece < t.Pieces && t.ctx.Err() == nil; piece++ {
			if piece == look {
				if look *= 4; (Clock()-started)*time.Duration(t.Pieces-piece) > WorthHelp*time.Duration(piece) {
					break
				}
			}
			do(piece)
		}
		if t.next.Store(int64(piece)); piece == t.Pieces {
			return
		}
		t.recruit()
	}
	for shares := int64(8 * Cores()); ; {
		// Neighbouring pieces go to one core, whose prefetcher then keeps ahead.
		batch := min(max(1, (int64(t.Pieces)-t.next.Load())/shares), 128)
		end := t.next.Add(batch)
		for piece = int(end - batch); piece < int(end); piece++ {
			if done != nil && t.ctx.Err() != nil {
				t.fail(piece, t.ctx.Err())
			}
			if int64(piece) >= t.end.Load() {
				return
			}
			do(piece)
		}
	}
}

func (t *team) fail(piece int, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if int64(piece) < t.end.Load() {
		t.end.Store(int64(piece))
		t.err = err
	}
}

// PanicError is a panic in a function that was given to a skeleton.
type PanicError struct {
	// Value is what recover gave.
	Value any
	// File and Line are where the function panicked.
	File string
	Line int
}

func (e *PanicError) Error() string { return fmt.Sprintf("skel: %s:%d: %v", e.File, e.Line, e.Value) }

// Unwrap returns the value if it is an error, such as a [runtime.Error].
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// Guarded runs work, and makes an error of any panic.
func Guarded(work func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = recovered(thrown)
		}
	}()
	work()
	return nil
}

var errExited = errors.New("skel: a function has called runtime.Goexit")

// Watch runs work and then ended, even if work panics or ends its goroutine, which are errors.
func Watch(work func(), ended func(error)) {
	err := errExited
	defer func() { ended(err) }()
	err = Guarded(work)
}

// recovered describes a panic. It must be called by the function that has recovered from it.
func recovered(thrown any) error {
	if inner, ok := thrown.(*PanicError); ok {
		return inner
	}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "heddle/skel/kernel.") {
			return &PanicError{Value: thrown, File: frame.File, Line: frame.Line}
		}
	}
}

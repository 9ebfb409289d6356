package lazy

import (
	"cmp"
	"embed"
	"errors"
	"slices"
	"strings"
	"sync"

	"heddle/internal/device"
)

const (
	mostLanes = device.MostLanes
	// mostBlocks are enough to fill any device.
	mostBlocks = 4096
	// statusBytes start what a kernel is given: a word that it sets where Go would panic, and one for its own use.
	statusBytes = 16
)

// errPanic stands for any. The CPU then finds out which it is.
var errPanic = errors.New("a kernel has stopped at a fault")

//go:embed kernels
var templates embed.FS

func template(name string) string {
	text, err := templates.ReadFile("kernels/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// chunkOf returns the length of the stretches that n elements are cut into, for blocks and for devices. It is a power of two.
func chunkOf(n int) int {
	chunk := 16 * mostLanes
	for chunk*mostBlocks < n {
		chunk *= 2
	}
	return chunk
}

// launch is the work of one device on a job. After an error its methods do nothing, and finish returns that.
type launch struct {
	part
	job *job
	err error
	// glue is the text that joins the program's functions to a template, and body that of the function being written.
	glue, body  strings.Builder
	names, work int
	// given holds the values that the text reads, and arrays the buffers that it does.
	given  []byte
	arrays []device.Argument
	// trailers are elements whose number would move what follows them, so they go last. Each says where that is, at an offset.
	trailers map[int][]byte
	// status is given, on the device.
	status    *device.Buffer
	allocated []*device.Buffer
}

func (j *job) newLaunch(p part) *launch {
	return &launch{part: p, job: j, given: make([]byte, statusBytes), trailers: map[int][]byte{}}
}

// eachPart runs work on the devices side by side, and joins what they make, which each numbers from 0.
func (j *job) eachPart(over []part, elem Element, work func(*launch) (shard, error)) (*Store, error) {
	shards, errs := make([]shard, len(over)), make([]error, len(over))
	var others sync.WaitGroup
	for i, p := range slices.Backward(over) {
		do := func() {
			l := j.newLaunch(p)
			shards[i], errs[i] = work(l)
			l.recycleBut(shards[i].buffer)
		}
		if i > 0 {
			others.Go(do)
		} else {
			do()
		}
	}
	others.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return joined(elem, shards), nil
}

func joined(elem Element, shards []shard) *Store {
	store := &Store{elem: elem}
	for _, sh := range shards {
		store.shards = append(store.shards, shard{span{store.length, store.length + sh.len()}, sh.buffer})
		store.length += sh.len()
	}
	return store
}

func (l *launch) recycleBut(result *device.Buffer) {
	for _, buffer := range l.allocated {
		if buffer != result {
			buffer.Recycle()
		}
	}
}

func (l *launch) ok(err error) bool {
	l.err = cmp.Or(l.err, err)
	return l.err == nil
}

func (l *launch) allocate(bytes int) *device.Buffer {
	if l.err != nil {
		return nil
	}
	buffer, err := l.device.Allocate(bytes)
	if l.ok(err) {
		l.allocated = append(l.allocated, buffer)
	}
	return buffer
}

func (l *launch) upload(bytes []byte) *device.Buffer {
	buffer := l.allocate(len(bytes))
	if l.err == nil {
		l.ok(buffer.Write(0, bytes))
	}
	return buffer
}

func (l *launch) read(buffer *device.Buffer, to []byte) {
	if l.err == nil {
		l.ok(buffer.Read(0, to))
	}
}

// shard returns one on the device that covers some of a store's elements.
func (l *launch) shard(store *Store, wanted span) shard {
	if l.err == nil {
		if found, err := store.on(part{wanted, l.device}); l.ok(err) {
			return found
		}
	}
	return shard{span: wanted}
}

// start launches a kernel that calls the program's functions.
func (l *launch) start(file, name string, blocks, lanes int, arguments ...device.Argument) {
	if l.status == nil {
		l.status = l.upload(l.withTrailers())
	}
	common := []device.Argument{l.status, l.status, device.Number(l.first), device.Number(l.len())}
	l.run(l.job.code.Source+"\n"+l.glue.String(), file, name, blocks, lanes, slices.Concat(common, l.arrays, arguments))
}

// startAlone launches a kernel that calls none.
func (l *launch) startAlone(glue, file, name string, blocks int, arguments ...device.Argument) {
	l.run(glue, file, name, blocks, mostLanes, arguments)
}

func (l *launch) run(text, file, name string, blocks, lanes int, arguments []device.Argument) {
	if !l.ok(l.job.ctx.Err()) {
		return
	}
	program, err := l.device.Program(template("dialect.h") + "\n" + template("go.h") + "\n" + architecture + text + "\n" + template(file))
	if l.ok(err) {
		l.ok(program.Launch(name, blocks, lanes, arguments...))
	}
}

// finish waits for the kernels.
func (l *launch) finish() error {
	if l.status == nil {
		l.status = l.upload(l.given)
	}
	var panicked [1]byte
	if l.read(l.status, panicked[:]); panicked[0] != 0 {
		l.ok(errPanic)
	}
	return l.err
}

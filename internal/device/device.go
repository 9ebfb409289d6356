// Package device drives CUDA and OpenCL, which it loads at run time.
package device

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"heddle/internal/cache"
	"heddle/runtime/dialect"
)

// The ways in which a device can let its caller down.
var (
	ErrNone     = errors.New("skel: there is no usable device")
	ErrFailed   = errors.New("skel: a device has failed")
	ErrMemory   = errors.New("skel: a device has too little memory")
	ErrRejected = errors.New("skel: a device's compiler has rejected a kernel")
	ErrReleased = errors.New("skel: the vector has been released")
)

// handle is an object of a driver's, or an address on a device.
type handle uintptr

// driver is one device of either kind. Its work is done in order, and all but launch wait for it.
type driver interface {
	// within runs work, which makes the other calls.
	within(work func() error) error
	// identity is all that a compiled program depends on, besides its source.
	identity() []string
	compile(source string) ([]byte, error)
	load(binary []byte) (handle, error)
	kernel(program handle, name string) (handle, error)
	allocate(bytes int) (handle, error)
	free(buffer handle) error
	write(buffer handle, offset int, from []byte) error
	read(buffer handle, offset int, to []byte) error
	launch(kernel handle, blocks, lanes int, arguments []uint64) error
	wait() error
}

// Counts are totals over all devices.
type Counts struct{ Compiled, Launches, Sent, Received, Held atomic.Int64 }

// Totals counts what the process has done.
var Totals Counts

// Device is one that is open. It is safe for concurrent use.
type Device struct {
	// Kind is "cuda" or "opencl".
	Kind string
	// Users counts the computations that have chosen it and are not done.
	Users atomic.Int32

	mutex    sync.Mutex
	driver   driver
	programs map[string]*Program
	memory
}

func (d *Device) do(work func() error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.driver.within(work)
}

// Program is kernels that are loaded on one device.
type Program struct {
	device  *Device
	loaded  func() (handle, error)
	kernels map[string]handle
}

// Program returns the kernels in source, which may use the dialects' macros. They are compiled only if no earlier process has done so.
func (d *Device) Program(source string) (*Program, error) {
	d.mutex.Lock()
	program := d.programs[source]
	if program == nil {
		program = &Program{device: d, kernels: map[string]handle{}, loaded: sync.OnceValues(func() (handle, error) { return d.load(source) })}
		d.programs[source] = program
	}
	d.mutex.Unlock()
	_, err := program.loaded()
	return program, err
}

func (d *Device) load(source string) (program handle, err error) {
	source = dialect.For(d.Kind) + "\n" + source
	binary, err := cache.Bytes(append(d.driver.identity(), source), func() ([]byte, error) {
		Totals.Compiled.Add(1)
		return d.driver.compile(source)
	})
	if err != nil {
		return 0, err
	}
	err = d.do(func() (err error) {
		program, err = d.driver.load(binary)
		return err
	})
	return program, err
}

// Argument is a *[Buffer] or a [Number].
type Argument interface{ word() (uint64, bool) }

// Number is an argument of type long.
type Number int

func (n Number) word() (uint64, bool) { return uint64(n), true }

// Launch starts a kernel on blocks of so many threads.
func (p *Program) Launch(name string, blocks, lanes int, arguments ...Argument) error {
	d := p.device
	return d.do(func() (err error) {
		words := make([]uint64, len(arguments))
		for i, argument := range arguments {
			var usable bool
			if words[i], usable = argument.word(); !usable {
				return ErrReleased
			}
		}
		if p.kernels[name] == 0 {
			program, _ := p.loaded() // Program has reported any error.
			if p.kernels[name], err = d.driver.kernel(program, name); err != nil {
				return err
			}
		}
		Totals.Launches.Add(1)
		return d.driver.launch(p.kernels[name], blocks, lanes, words)
	})
}

// failure describes a call that has returned status, or is nil for 0. The statuses in lacksMemory mean that.
func failure(call string, status int32, lacksMemory ...int32) error {
	switch {
	case status == 0:
		return nil
	case slices.Contains(lacksMemory, status):
		return fmt.Errorf("%w: %s returned %d", ErrMemory, call, status)
	}
	return fmt.Errorf("%w: %s returned %d", ErrFailed, call, status)
}

// untilNul returns the text of a string in C.
func untilNul(text []byte) string {
	text, _, _ = bytes.Cut(text, []byte{0})
	return string(text)
}

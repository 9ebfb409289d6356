package device

import (
	"errors"
	"runtime"
	"slices"
	"time"
	"weak"
)

const (
	// spareFor is how long memory that nothing uses is kept for the next buffer of its size. A driver is slow to give and take it.
	spareFor = time.Second
	// leastToCollect is how much a device may hold before that causes a collection of garbage.
	leastToCollect = 256 << 20
)

// memory is what a device has allocated. The device's mutex guards it.
type memory struct {
	// owners holds the blocks in use. A collection clears a weak pointer at once, whereas cleanups run some time later.
	owners map[*block]weak.Pointer[Buffer]
	spare  []*block
	// inUse counts the bytes of owners, and survived what that was after the last collection.
	inUse, survived int
	sweeper         *time.Timer
}

type block struct {
	at    handle
	bytes int
}

// Buffer is memory on a device. It is freed once nothing refers to it.
type Buffer struct {
	Device *Device
	block  *block
}

func (b *Buffer) word() (uint64, bool) {
	_, alive := b.Device.owners[b.block]
	return uint64(b.block.at), alive
}

// Allocate returns a buffer of at least so many bytes.
func (d *Device) Allocate(bytes int) (*Buffer, error) {
	const unit = 256
	bytes = (max(bytes, 1) + unit - 1) / unit * unit
	// Go's collector does not see this memory fill up, so it is paced here as it paces itself.
	d.mutex.Lock()
	crowded := d.inUse+bytes > max(leastToCollect, 2*d.survived) && d.inUse > d.survived
	d.mutex.Unlock()
	if crowded {
		d.collect(bytes)
	}
	buffer, err := d.allocate(bytes)
	if errors.Is(err, ErrMemory) {
		d.collect(bytes)
		if err = d.do(d.freeSpare); err == nil {
			buffer, err = d.allocate(bytes)
		}
	}
	return buffer, err
}

func (d *Device) allocate(bytes int) (*Buffer, error) {
	buffer := &Buffer{Device: d, block: &block{bytes: bytes}}
	return buffer, d.do(func() (err error) {
		if i := slices.IndexFunc(d.spare, func(b *block) bool { return b.bytes == bytes }); i >= 0 {
			buffer.block.at = d.spare[i].at
			d.spare = slices.Delete(d.spare, i, i+1)
		} else if buffer.block.at, err = d.driver.allocate(bytes); err != nil {
			return err
		} else {
			Totals.Held.Add(int64(bytes))
		}
		d.owners[buffer.block], d.inUse = weak.Make(buffer), d.inUse+bytes
		runtime.AddCleanup(buffer, d.recycle, buffer.block)
		return nil
	})
}

// collect makes spare what nothing refers to, ahead of an allocation.
func (d *Device) collect(coming int) {
	runtime.GC()
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for b, owner := range d.owners {
		if owner.Value() == nil {
			d.retire(b)
		}
	}
	d.survived = d.inUse + coming
}

func (d *Device) recycle(b *block) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.retire(b)
}

// retire makes a block spare, unless that has been done. Work that uses it is ahead of any that will use it again.
func (d *Device) retire(b *block) {
	if _, alive := d.owners[b]; !alive {
		return
	}
	delete(d.owners, b)
	d.spare, d.inUse = append(d.spare, b), d.inUse-b.bytes
	if d.sweeper == nil {
		// An error here stays with the driver, for the next caller.
		d.sweeper = time.AfterFunc(spareFor, func() { _ = d.do(d.freeSpare) })
	}
}

func (d *Device) freeSpare() error {
	err := d.driver.wait()
	for _, b := range d.spare {
		err = errors.Join(err, d.driver.free(b.at))
		Totals.Held.Add(-int64(b.bytes))
	}
	d.spare, d.sweeper = nil, nil
	return err
}

// Recycle gives the buffer up, for a later one to use.
func (b *Buffer) Recycle() { b.Device.recycle(b.block) }

// Free gives the driver back the buffer, and all that is spare.
func (b *Buffer) Free() {
	b.Recycle()
	_ = b.Device.do(b.Device.freeSpare) // An error stays with the driver, for the next caller.
}

// Write copies bytes into the buffer, from an offset on.
func (b *Buffer) Write(offset int, from []byte) error {
	Totals.Sent.Add(int64(len(from)))
	return b.transfer(b.Device.driver.write, offset, from)
}

// Read copies bytes out of the buffer, once the work before is done.
func (b *Buffer) Read(offset int, to []byte) error {
	Totals.Received.Add(int64(len(to)))
	return b.transfer(b.Device.driver.read, offset, to)
}

func (b *Buffer) transfer(move func(handle, int, []byte) error, offset int, bytes []byte) error {
	defer runtime.KeepAlive(b)
	return b.Device.do(func() error {
		if _, alive := b.word(); !alive {
			return ErrReleased
		}
		if len(bytes) == 0 {
			return nil
		}
		return move(b.block.at, offset, bytes)
	})
}

// Upload returns a buffer that holds a copy of bytes.
func (d *Device) Upload(bytes []byte) (*Buffer, error) {
	buffer, err := d.Allocate(len(bytes))
	if err != nil {
		return nil, err
	}
	return buffer, buffer.Write(0, bytes)
}

package skel_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"heddle/skel"
)

// These tests join the library's own, in a module for which heddle skel has run. They need a device.

// usedBy returns what work asks of devices the second time, when its kernels have been compared with Go.
func usedBy(work func()) skel.Usage {
	work()
	before := skel.DeviceUsage()
	work()
	after := skel.DeviceUsage()
	return skel.Usage{Launches: after.Launches - before.Launches, Sent: after.Sent - before.Sent, Received: after.Received - before.Received}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// small is more than the parameters and partial sums of a few kernels.
const bytes, small = 8 * long, 8 * long / 20

func TestOneDeviceFusesAChain(t *testing.T) {
	used := usedBy(func() {
		must(skel.Reduce(skel.MapWith(skel.Map(skel.Generate(long, index), square), 3, shifted), 0, add))
	})
	if used.Launches != 1 || used.Sent+used.Received > small {
		t.Errorf("%+v", used)
	}
}

func TestOneDeviceKeepsItsData(t *testing.T) {
	data := randoms(long, (*rand.Rand).Int64)
	used := usedBy(func() {
		v := skel.From(data)
		for range 10 {
			v = skel.Stencil(skel.Scan(v, 0, add), 1, skel.Wrap, func(w []int64) int64 { return w[0] ^ w[2] })
		}
		must(v.View())
		must(v.Slice())
	})
	if used.Sent/bytes != 1 || used.Received/bytes != 1 {
		t.Errorf("%+v", used)
	}
}

func TestOneDeviceComputesASharedVectorOnce(t *testing.T) {
	used := usedBy(func() {
		shared := skel.Map(skel.Generate(long, index), square)
		must(skel.Reduce(skel.MapWith(shared, 1, shifted), 0, add))
		must(skel.Reduce(shared, 0, add))
	})
	if used.Launches != 3 {
		t.Errorf("%+v", used)
	}
}

func TestOneDeviceGetsItsMemoryBack(t *testing.T) {
	awaitNone := func() {
		for skel.DeviceUsage().Held > 0 {
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
		}
	}
	awaitNone()
	v := skel.Generate(long, index)
	if err := v.Compute(t.Context()); err != nil || skel.DeviceUsage().Held < bytes {
		t.Fatal(skel.DeviceUsage(), err)
	}
	if v.Release(); skel.DeviceUsage().Held != 0 {
		t.Error(skel.DeviceUsage())
	}
	if err := skel.Generate(long, index).Compute(t.Context()); err != nil {
		t.Fatal(err)
	}
	awaitNone()
}

func TestFailedDevice(t *testing.T) {
	if _, err := skel.Reduce(skel.Generate(long, index), 0, add); !errors.Is(err, skel.ErrDevice) {
		t.Error(err)
	}
}

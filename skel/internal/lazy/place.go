package lazy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"heddle/internal/device"
	"heddle/skel/internal/parallel"
	"heddle/skel/kernel"
)

// The model by which work is placed, in nanoseconds. It reads no clock, so a program's results are the same in every run.
const (
	perOperation = 0.3
	perByte      = 0.1
	perLaunch    = 40e3
	// toStart is what it takes to open a driver and load the first kernels.
	toStart = 250e6
	// worthSplitting is the least work on the CPU that is divided among devices.
	worthSplitting = 20e6
)

// regretted is what devices would have saved, had they been open.
var regretted atomic.Int64

// run computes the job wherever that is best.
func (j *job) run() (*Store, error) {
	traits := j.algorithm.traits(j)
	if traits.together {
		if err := j.cut(j.root.inputs[0]); err != nil {
			return nil, err
		}
	}
	var doubt error
	devices, regret, err := j.choose(traits)
	if err == nil && len(devices) > 0 {
		store, err := j.runOn(devices, traits)
		switch {
		case errors.Is(err, errPanic):
			doubt = fmt.Errorf("%w: the kernel for %s stops at a fault, and Go does not", ErrStale, j)
		case errors.Is(err, errShunned):
		case errors.Is(err, device.ErrMemory), errors.Is(err, device.ErrRejected), errors.Is(err, ErrStale):
			if err := fallBack(err); err != nil {
				return nil, err
			}
		default:
			return store, err
		}
	} else if err == nil && regret < 0 {
		err = j.offloadInputs(j.root)
	}
	if err != nil {
		return nil, err
	}
	store, err := j.runOnCPU()
	if err != nil {
		return nil, err
	}
	if store.regret.Store(max(regret, 0)); doubt != nil {
		err = fallBack(doubt)
	}
	return store, err
}

func (j *job) runOnCPU() (*Store, error) {
	started, all := parallel.Clock(), span{0, j.root.length}
	if err := j.root.bring(all); err != nil {
		return nil, err
	}
	store, err := j.algorithm.onCPU(j, all)
	if took := parallel.Clock() - started; settings().stats {
		j.report(nil, took)
	} else if took < parallel.WorthHelp && !settings().forced {
		j.noteBrief()
	}
	return store, err
}

// choose returns the devices that the job may use, or else its result's regret, which is negative if no device can run it.
func (j *job) choose(traits traits) (devices []*device.Device, regret int64, err error) {
	s := settings()
	if s.none.Load() || j.root.length == 0 || j.root.length <= mostBrief && !s.forced && j.isAtHome() {
		return nil, 0, nil
	}
	if j.code = j.packageFor(traits); j.code == nil {
		return nil, -1, nil
	}
	saving, cost := j.timeOnCPU(traits)-perLaunch, 0.0
	if j.to == home && !s.named {
		saving -= perByte * float64(j.root.length*j.root.elem.size())
	}
	stores := j.stores()
	for _, store := range stores {
		switch onHost, shards := store.where(); {
		case !onHost:
			saving += perByte * float64(store.length*store.elem.size())
		case len(shards) == 0:
			cost += perByte * float64(store.length*store.elem.size())
		}
	}
	switch {
	case s.forced:
	case saving <= 0:
		return nil, 0, nil
	case !s.named:
		// Like one who rents skis until that has cost their price, data moves once staying has cost as much as moving.
		regret = int64(saving)
		for _, store := range stores {
			regret = max(regret, store.regret.Add(int64(saving)))
		}
		if float64(regret) < cost || regretted.Add(int64(saving)) < toStart {
			return nil, regret, nil
		}
	}
	devices, err = s.devices()
	return devices, 0, err
}

// stores returns those that the job reads.
func (j *job) stores() (stores []*Store) {
	for t := range j.root.all() {
		if store := cmp.Or(t.store, t.whole); store != nil {
			stores = append(stores, store)
		}
	}
	return stores
}

func (j *job) isAtHome() bool {
	for t := range j.root.all() {
		if store := cmp.Or(t.store, t.whole); store != nil && store.atHome() == nil {
			return false
		}
	}
	return true
}

func (j *job) timeOnCPU(traits traits) float64 {
	work := 0
	for t := range j.root.all() {
		own := 1
		if f := j.functionOf(t); f != nil {
			own += f.Work
		}
		if t == j.root {
			own *= traits.passes
		}
		work += own
	}
	return perOperation * float64(work) * float64(j.root.length) / float64(parallel.Cores())
}

// offloadInputs gives devices their chance at the terms below t, which must itself run on the CPU.
func (j *job) offloadInputs(t *term) error {
	for _, input := range t.inputs {
		if input == nil || input.op == nil {
			continue
		}
		inner := j.mapOf(input)
		inner.to = home
		devices, regret, err := inner.choose(mapping{}.traits(inner))
		if len(devices) > 0 {
			err = j.cut(input)
		} else if err == nil && regret < 0 {
			err = j.offloadInputs(input)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) runOn(devices []*device.Device, traits traits) (*Store, error) {
	for t := range j.root.all() {
		if t != j.root && (traits.stored || j.functionOf(t) == nil) {
			if err := j.cut(t); err != nil {
				return nil, err
			}
		}
	}
	parts := j.divide(devices, traits)
	for _, p := range parts {
		p.device.Users.Add(1)
		defer p.device.Users.Add(-1)
	}
	if err := j.compareOnSample(parts); err != nil {
		return nil, err
	}
	started := time.Now()
	store, err := j.algorithm.onDevices(j, parts)
	if err == nil && settings().stats {
		j.report(parts, time.Since(started))
	}
	return store, err
}

// divide gives every device a part of a large job. A small one goes where its data is, or else to the device with the least to do.
func (j *job) divide(devices []*device.Device, traits traits) (parts []part) {
	n, held := j.root.length, map[*device.Device]int{}
	for _, store := range j.stores() {
		_, shards := store.where()
		for _, sh := range shards {
			held[sh.buffer.Device] += sh.len()
		}
	}
	isLarge := len(held) > 1 || len(held) == 0 && j.timeOnCPU(traits) >= worthSplitting
	if traits.together || !isLarge && !settings().forced || n <= chunkOf(n) {
		return []part{{span{0, n}, slices.MaxFunc(devices, func(a, b *device.Device) int {
			return cmp.Or(cmp.Compare(held[a], held[b]), cmp.Compare(b.Users.Load(), a.Users.Load()))
		})}}
	}
	each := chunkOf(n) * pieces(n, chunkOf(n)*len(devices))
	for i := range pieces(n, each) {
		parts = append(parts, part{span{0, n}.piece(i, each), devices[i]})
	}
	return parts
}

var noFunctions kernel.Package

// packageFor returns the one that has the most of the job's functions for devices, which must include the last.
func (j *job) packageFor(traits traits) (best *kernel.Package) {
	switch op := j.root.op; {
	case op.Kind == 0:
		return &noFunctions
	case traits.unfit:
		return nil
	}
	most := 0
	for _, f := range kernel.FunctionsOf(j.root.op.Func.Code()) {
		j.code = f.Package()
		if j.functionOf(j.root) == nil {
			continue
		}
		known := 0
		for t := range j.root.all() {
			if j.functionOf(t) != nil {
				known++
			}
		}
		if known > most {
			best, most = j.code, known
		}
	}
	return best
}

// functionOf returns the function of t in the job's package, if that has just one that fits.
func (j *job) functionOf(t *term) (found *kernel.Function) {
	if t.op == nil || t.op.Kind == 0 || t.op.Func.Captures() {
		return nil
	}
	for _, f := range kernel.FunctionsOf(t.op.Func.Code()) {
		if f.Package() == j.code && t.fits(f) {
			if found != nil {
				return nil
			}
			found = f
		}
	}
	return found
}

// fits reports whether the types are still the size that they were when f was written.
func (t *term) fits(f *kernel.Function) bool {
	if slices.ContainsFunc(f.Variables, func(v kernel.Variable) bool { return v.Size != v.Type.Size }) {
		return false
	}
	var room [5]Element
	types := room[:0]
	switch t.op.Kind {
	case kernel.Generate:
		types = append(types, Of[int]{})
	case kernel.GenerateMatrix:
		types = append(types, Of[int]{}, Of[int]{})
	case kernel.Reduce, kernel.SortFunc:
		types = append(types, t.elem)
	default:
	}
	for _, input := range t.inputs {
		if input != nil {
			types = append(types, input.elem)
		}
	}
	for _, store := range [...]*Store{t.whole, t.op.Parameter} {
		if store != nil {
			types = append(types, store.elem)
		}
	}
	result := t.elem
	if _, filters := t.op.Algorithm.(Filter); filters {
		result = Of[bool]{}
	} else if t.op.Kind == kernel.SortFunc {
		result = Of[int]{}
	}
	return slices.EqualFunc(append(types, result), f.Types, func(elem Element, want kernel.Type) bool { return elem.size() == want.Size && isPlain(elem) })
}

// typeOf returns what the package calls the elements of t, which is the root or its input.
func (j *job) typeOf(t *term) kernel.Type {
	if f := j.functionOf(t); f != nil {
		return f.Types[len(f.Types)-1]
	}
	return j.functionOf(j.root).Types[0]
}

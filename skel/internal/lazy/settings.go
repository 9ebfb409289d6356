package lazy

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"heddle/internal/device"
	"heddle/skel/kernel"
)

// environment is what the variables that start with HEDDLE_ ask for.
type environment struct {
	forced, strict, stats bool
	// named is set if devices were asked for, and none once it is known that there are none.
	named   bool
	none    atomic.Bool
	devices func() ([]*device.Device, error)
}

var settings = sync.OnceValue(func() *environment {
	isSet := func(name string) bool { return os.Getenv(name) != "" && os.Getenv(name) != "0" }
	choice := os.Getenv("HEDDLE_DEVICE")
	s := &environment{forced: isSet("HEDDLE_FORCE"), strict: isSet("HEDDLE_STRICT"), stats: isSet("HEDDLE_STATS"), named: choice != ""}
	s.none.Store(choice == "cpu")
	s.devices = sync.OnceValues(func() ([]*device.Device, error) {
		devices, err := device.Open(choice)
		if err != nil && s.strict {
			return nil, err
		} else if err != nil {
			warn(err)
		}
		s.none.Store(len(devices) == 0)
		return devices, nil
	})
	return s
})

// fallBack lets work go on on the CPU after err, unless HEDDLE_STRICT is set.
func fallBack(err error) error {
	if settings().strict {
		return err
	}
	warn(err)
	return nil
}

var warned sync.Map

func warn(err error) {
	if _, before := warned.LoadOrStore(err.Error(), true); !before {
		fmt.Fprintf(os.Stderr, "heddle: %v\nheddle: the CPU does that work\n", err)
	}
}

// report prints the line for HEDDLE_STATS.
func (j *job) report(parts []part, took time.Duration) {
	where := "cpu"
	if len(parts) > 0 {
		where = fmt.Sprintf("%s devices=%d", parts[0].device.Kind, len(parts))
	} else if op := j.root.op; op.Loop != nil {
		t := j.root
		if _, filters := op.Algorithm.(Filter); filters {
			t = t.alone()
		}
		all, generated := newStep(t, op.Kind, 0).loops()
		where += fmt.Sprintf(" loops=%d generated=%d", all, generated)
	}
	fmt.Fprintf(os.Stderr, "heddle: skel %s target=%s elements=%d seconds=%.6f compiled=%d bytes_moved=%d\n", j, where, j.root.length, took.Seconds(),
		device.Totals.Compiled.Load(), device.Totals.Sent.Load()+device.Totals.Received.Load())
}

// String spells the job as calls, with _ for stored elements.
func (j *job) String() string { return j.root.spelled(j.algorithm.traits(j).name) }

func (t *term) spelled(name string) string {
	if t.op == nil {
		return "_"
	}
	if name == "" {
		name = [...]string{
			kernel.Generate: "generate", kernel.GenerateMatrix: "generate", kernel.Map: "map", kernel.Zip: "zip", kernel.Gather: "gather",
			kernel.Stencil: "stencil", kernel.Stencil2D: "stencil",
		}[t.op.Kind]
	}
	var arguments []string
	for _, input := range t.inputs {
		if input != nil {
			arguments = append(arguments, input.spelled(""))
		}
	}
	if t.whole != nil {
		arguments = append(arguments, "_")
	}
	if t.op.Kind != 0 {
		function := t.op.Func.Code().Frame().Function
		_, function, _ = strings.Cut(function[strings.LastIndexByte(function, '/')+1:], ".")
		arguments = append(arguments, function)
	}
	return name + "(" + strings.Join(arguments, ",") + ")"
}

package device

import (
	"fmt"
	"strconv"
	"strings"
	"weak"
)

// opener is a device that has been found.
type opener struct {
	name string
	open func() (driver, error)
}

// CUDANames returns those of the devices that HEDDLE_DEVICE=cuda numbers.
func CUDANames() ([]string, error) { return names(findCUDA()) }

// OpenCLNames returns those of the devices that HEDDLE_DEVICE=opencl numbers.
func OpenCLNames() ([]string, error) { return names(findOpenCL(true)) }

func names(found []opener, err error) (all []string, _ error) {
	for _, device := range found {
		all = append(all, device.name)
	}
	return all, err
}

// Open opens the devices that a value of HEDDLE_DEVICE names. With an empty one they are all of the fastest kind, which may be none.
func Open(choice string) ([]*Device, error) {
	kind, numbers, numbered := strings.Cut(choice, ":")
	var found []opener
	var err error
	switch kind {
	case "cpu":
		return nil, nil
	case "":
		// Goroutines are faster than OpenCL on the same cores.
		if kind, found = "cuda", first(findCUDA()); len(found) == 0 || first(NVRTCVersion()) == "" {
			kind, found = "opencl", first(findOpenCL(false))
		}
	case "cuda":
		found, err = findCUDA()
	case "opencl":
		found, err = findOpenCL(true)
	default:
		return nil, fmt.Errorf("%w: HEDDLE_DEVICE is %q, and not cpu, cuda or opencl", ErrNone, choice)
	}
	if err != nil {
		return nil, fmt.Errorf("%w for %s: %w", ErrNone, kind, err)
	}
	if numbered {
		all := found
		found = nil
		for word := range strings.SplitSeq(numbers, ",") {
			number, err := strconv.Atoi(word)
			if err != nil || number < 0 || number >= len(all) {
				return nil, fmt.Errorf("%w: HEDDLE_DEVICE names %q, and those of %s are numbered from 0 to %d", ErrNone, word, kind, len(all)-1)
			}
			found = append(found, all[number])
		}
	}
	var devices []*Device
	for _, device := range found {
		opened, err := device.open()
		if err != nil {
			return nil, fmt.Errorf("%w for %s: %w", ErrNone, kind, err)
		}
		devices = append(devices, &Device{Kind: kind, driver: opened, programs: map[string]*Program{}, memory: memory{owners: map[*block]weak.Pointer[Buffer]{}}})
	}
	return devices, nil
}

func first[T any](value T, _ error) T { return value }

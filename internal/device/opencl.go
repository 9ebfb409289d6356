package device

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"
)

// The numbers are those of CL/cl.h.
const (
	clTrue, clReadWrite                                = 1, 1
	clCPU, clGPU, clAccelerator                        = 2, 4, 8
	clDenormal, clInfinite, clExactDivision            = 1, 2, 128
	clAllocationFailure, clOutOfResources, clOutOfHost = -4, -5, -6
	clInvalidBufferSize                                = -61

	clDeviceType, clLargestGroup, clSingles, clDoubles = 0x1000, 0x1004, 0x101B, 0x1032
	clDeviceName, clDriverVersion, clDeviceVersion     = 0x102B, 0x102D, 0x102F
	clBinarySizes, clBinaries, clBuildLog              = 0x1165, 0x1166, 0x1183
)

// MostLanes is the largest block that every device can run.
const MostLanes = 256

type openCLAPI struct {
	Platforms     func(room uint32, platforms *handle, count *uint32) int32                                                          `c:"clGetPlatformIDs"`
	Devices       func(platform handle, kind uint64, room uint32, devices *handle, count *uint32) int32                              `c:"clGetDeviceIDs"`
	DeviceInfo    func(device handle, property uint32, room int, to unsafe.Pointer, bytes *int) int32                                `c:"clGetDeviceInfo"`
	CreateContext func(properties uintptr, count uint32, devices *handle, notify, data uintptr, status *int32) handle                `c:"clCreateContext"`
	CreateQueue   func(context, device handle, properties uint64, status *int32) handle                                              `c:"clCreateCommandQueue"`
	FromSource    func(context handle, count uint32, sources **byte, lengths *int, status *int32) handle                             `c:"clCreateProgramWithSource"`
	FromBinary    func(context handle, count uint32, devices *handle, lengths *int, binaries **byte, statuses, status *int32) handle `c:"clCreateProgramWithBinary"`
	Build         func(program handle, count uint32, devices *handle, options string, notify, data uintptr) int32                    `c:"clBuildProgram"`
	BuildInfo     func(program, device handle, property uint32, room int, to unsafe.Pointer, bytes *int) int32                       `c:"clGetProgramBuildInfo"`
	ProgramInfo   func(program handle, property uint32, room int, to unsafe.Pointer, bytes *int) int32                               `c:"clGetProgramInfo"`
	Destroy       func(program handle) int32                                                                                         `c:"clReleaseProgram"`
	CreateKernel  func(program handle, name string, status *int32) handle                                                            `c:"clCreateKernel"`
	SetArgument   func(kernel handle, number uint32, bytes int, value *uint64) int32                                                 `c:"clSetKernelArg"`
	Launch        func(queue, kernel handle, axes uint32, offset, threads, lanes *int, waits int, events, event uintptr) int32       `c:"clEnqueueNDRangeKernel"`
	Allocate      func(context handle, flags uint64, bytes int, host uintptr, status *int32) handle                                  `c:"clCreateBuffer"`
	Free          func(buffer handle) int32                                                                                          `c:"clReleaseMemObject"`
	Write         func(queue, buffer handle, blocking uint32, offset, bytes int, from *byte, waits int, events, event uintptr) int32 `c:"clEnqueueWriteBuffer"`
	Read          func(queue, buffer handle, blocking uint32, offset, bytes int, to *byte, waits int, events, event uintptr) int32   `c:"clEnqueueReadBuffer"`
	Flush         func(queue handle) int32                                                                                           `c:"clFlush"`
	Wait          func(queue handle) int32                                                                                           `c:"clFinish"`
}

type openCL struct {
	api                    *openCLAPI
	device, context, queue handle
}

// findOpenCL returns the devices of the fastest kind that round as the host does, on the first platform that has any.
func findOpenCL(cpusToo bool) (found []opener, err error) {
	api, err := bind[openCLAPI]("libOpenCL.so.1")
	if err != nil {
		return nil, err
	}
	const room = 64
	var platforms, devices [room]handle
	var platformCount, count uint32
	if err := failure("clGetPlatformIDs", api.Platforms(room, &platforms[0], &platformCount)); err != nil {
		return nil, err
	}
	kinds := []uint64{clGPU, clAccelerator}
	if cpusToo {
		kinds = append(kinds, clCPU)
	}
	for _, kind := range kinds {
		for _, platform := range platforms[:min(room, platformCount)] {
			if api.Devices(platform, kind, room, &devices[0], &count) != 0 {
				continue
			}
			for _, device := range devices[:min(room, count)] {
				like := openCL{api: api, device: device}
				if like.number(clLargestGroup) >= MostLanes && like.has(clDoubles, clDenormal) && like.has(clSingles, clDenormal|clInfinite) {
					found = append(found, opener{like.text(clDeviceName), like.open})
				}
			}
			if len(found) > 0 {
				return found, nil
			}
		}
	}
	return nil, errors.New("none has doubles, subnormal numbers and work-groups of 256")
}

func (c *openCL) number(property uint32) (value uint64) {
	c.api.DeviceInfo(c.device, property, 8, unsafe.Pointer(&value), nil)
	return value
}

func (c *openCL) text(property uint32) string {
	return untilNul(answer(func(room int, to unsafe.Pointer, bytes *int) int32 {
		return c.api.DeviceInfo(c.device, property, room, to, bytes)
	}))
}

func (c *openCL) has(property uint32, bits uint64) bool { return c.number(property)&bits == bits }

// answer returns that to a question whose room, place and size are its last arguments.
func answer(ask func(room int, to unsafe.Pointer, bytes *int) int32) []byte {
	var n int
	ask(0, nil, &n)
	text := make([]byte, n+1)
	ask(n, unsafe.Pointer(&text[0]), nil)
	return text
}

func (c *openCL) open() (driver, error) {
	opened := *c
	var status int32
	if opened.context = c.api.CreateContext(0, 1, &c.device, 0, 0, &status); status != 0 {
		return nil, failure("clCreateContext", status)
	}
	opened.queue = c.api.CreateQueue(opened.context, c.device, 0, &status)
	return &opened, failure("clCreateCommandQueue", status)
}

func (*openCL) within(work func() error) error { return work() }

func (c *openCL) options() string {
	options := "-w"
	if c.has(clDeviceType, clCPU) {
		options += " -DHEDDLE_ON_CPU"
	}
	if c.has(clSingles, clExactDivision) {
		options += " -cl-fp32-correctly-rounded-divide-sqrt -DHEDDLE_EXACT_FLOATS"
	}
	return options
}

func (c *openCL) identity() []string {
	return []string{c.options(), c.text(clDeviceName), c.text(clDeviceVersion), c.text(clDriverVersion)}
}

func (c *openCL) build(program handle) error {
	if c.api.Build(program, 1, &c.device, c.options(), 0, 0) == 0 {
		return nil
	}
	return rejection(answer(func(room int, to unsafe.Pointer, bytes *int) int32 {
		return c.api.BuildInfo(program, c.device, clBuildLog, room, to, bytes)
	}))
}

func (c *openCL) compile(source string) ([]byte, error) {
	var status int32
	program := c.api.FromSource(c.context, 1, new(terminated(source)), nil, &status)
	if status != 0 {
		return nil, failure("clCreateProgramWithSource", status)
	}
	defer c.api.Destroy(program)
	if err := c.build(program); err != nil {
		return nil, err
	}
	var size int
	if status := c.api.ProgramInfo(program, clBinarySizes, 8, unsafe.Pointer(&size), nil); status != 0 || size == 0 {
		return nil, fmt.Errorf("%w: it has given no binary", ErrRejected)
	}
	binary := make([]byte, size)
	return binary, failure("clGetProgramInfo", c.api.ProgramInfo(program, clBinaries, 8, unsafe.Pointer(new(&binary[0])), nil))
}

func (c *openCL) load(binary []byte) (handle, error) {
	var status int32
	program := c.api.FromBinary(c.context, 1, &c.device, new(len(binary)), new(&binary[0]), nil, &status)
	if status != 0 {
		return 0, fmt.Errorf("%w: clCreateProgramWithBinary returned %d", ErrRejected, status)
	}
	return program, c.build(program)
}

func (c *openCL) kernel(program handle, name string) (handle, error) {
	var status int32
	kernel := c.api.CreateKernel(program, name, &status)
	return kernel, failure("clCreateKernel", status)
}

func (c *openCL) allocate(bytes int) (handle, error) {
	var status int32
	buffer := c.api.Allocate(c.context, clReadWrite, bytes, 0, &status)
	if status == 0 {
		// A buffer may get its memory only when it is first used.
		if status = c.api.Write(c.queue, buffer, clTrue, 0, 1, new(byte), 0, 0, 0); status != 0 {
			c.api.Free(buffer)
		}
	}
	return buffer, failure("clCreateBuffer", status, clAllocationFailure, clOutOfResources, clOutOfHost, clInvalidBufferSize)
}

func (c *openCL) free(buffer handle) error { return failure("clReleaseMemObject", c.api.Free(buffer)) }

func (c *openCL) write(buffer handle, offset int, from []byte) error {
	return failure("clEnqueueWriteBuffer", c.api.Write(c.queue, buffer, clTrue, offset, len(from), &from[0], 0, 0, 0))
}

func (c *openCL) read(buffer handle, offset int, to []byte) error {
	return failure("clEnqueueReadBuffer", c.api.Read(c.queue, buffer, clTrue, offset, len(to), &to[0], 0, 0, 0))
}

func (c *openCL) launch(kernel handle, blocks, lanes int, arguments []uint64) error {
	for i := range arguments {
		if err := failure("clSetKernelArg", c.api.SetArgument(kernel, uint32(i), 8, &arguments[i])); err != nil {
			return err
		}
	}
	return cmp.Or(failure("clEnqueueNDRangeKernel", c.api.Launch(c.queue, kernel, 1, nil, new(blocks*lanes), &lanes, 0, 0, 0)), failure("clFlush", c.api.Flush(c.queue)))
}

func (c *openCL) wait() error { return failure("clFinish", c.api.Wait(c.queue)) }

package device

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
)

// The numbers are those of cuda.h.
const (
	cudaOutOfMemory       = 2
	cudaStreamNonBlocking = 1
	cudaCapabilityMajor   = 75
	cudaCapabilityMinor   = 76
)

type cudaAPI struct {
	Init          func(flags uint32) int32                                    `c:"cuInit"`
	Count         func(count *int32) int32                                    `c:"cuDeviceGetCount"`
	Device        func(device *int32, number int32) int32                     `c:"cuDeviceGet"`
	Name          func(to *byte, room, device int32) int32                    `c:"cuDeviceGetName"`
	Attribute     func(value *int32, attribute, device int32) int32           `c:"cuDeviceGetAttribute"`
	RetainContext func(context *handle, device int32) int32                   `c:"cuDevicePrimaryCtxRetain"`
	Context       func(context *handle) int32                                 `c:"cuCtxGetCurrent"`
	SetContext    func(context handle) int32                                  `c:"cuCtxSetCurrent"`
	CreateStream  func(stream *handle, flags uint32) int32                    `c:"cuStreamCreate"`
	Wait          func(stream handle) int32                                   `c:"cuStreamSynchronize"`
	Load          func(module *handle, image *byte) int32                     `c:"cuModuleLoadData"`
	Function      func(function *handle, module handle, name string) int32    `c:"cuModuleGetFunction"`
	Allocate      func(buffer *handle, bytes int) int32                       `c:"cuMemAlloc_v2"`
	Free          func(buffer handle) int32                                   `c:"cuMemFree_v2"`
	Write         func(to handle, from *byte, bytes int, stream handle) int32 `c:"cuMemcpyHtoDAsync_v2"`
	Read          func(to *byte, from handle, bytes int, stream handle) int32 `c:"cuMemcpyDtoHAsync_v2"`
	// The seven numbers are 32 bits wide. On these processors each takes a whole register or slot.
	Launch func(function handle, x, y, z, lanesX, lanesY, lanesZ, shared int, stream handle, arguments **uint64, extra uintptr) int32 `c:"cuLaunchKernel"`
}

type nvrtcAPI struct {
	Version       func(major, minor *int32) int32                                                       `c:"nvrtcVersion"`
	Architectures func(count *int32) int32                                                              `c:"nvrtcGetNumSupportedArchs"`
	List          func(architectures *int32) int32                                                      `c:"nvrtcGetSupportedArchs"`
	Create        func(program *handle, source, name string, headers int32, texts, names uintptr) int32 `c:"nvrtcCreateProgram"`
	Compile       func(program handle, count int32, options **byte) int32                               `c:"nvrtcCompileProgram"`
	LogSize       func(program handle, bytes *int) int32                                                `c:"nvrtcGetProgramLogSize"`
	Log           func(program handle, to *byte) int32                                                  `c:"nvrtcGetProgramLog"`
	BinarySize    func(program handle, bytes *int) int32                                                `c:"nvrtcGetCUBINSize"`
	Binary        func(program handle, to *byte) int32                                                  `c:"nvrtcGetCUBIN"`
	PTXSize       func(program handle, bytes *int) int32                                                `c:"nvrtcGetPTXSize"`
	PTX           func(program handle, to *byte) int32                                                  `c:"nvrtcGetPTX"`
	Destroy       func(program *handle) int32                                                           `c:"nvrtcDestroyProgram"`
}

type cuda struct {
	api             *cudaAPI
	nvrtc           *nvrtcAPI
	context, stream handle
	version         string
	// architecture is the device's if NVRTC knows it, and otherwise an older one, whose PTX the driver translates.
	architecture int32
	exact        bool
}

func cudaFailure(call string, status int32) error { return failure(call, status, cudaOutOfMemory) }

func findCUDA() (found []opener, err error) {
	api, err := bind[cudaAPI]("libcuda.so.1")
	if err != nil {
		return nil, err
	}
	var count int32
	if err := cmp.Or(cudaFailure("cuInit", api.Init(0)), cudaFailure("cuDeviceGetCount", api.Count(&count))); err != nil || count == 0 {
		return nil, cmp.Or(err, errors.New("the driver lists none"))
	}
	for number := range count {
		var device int32
		var name [256]byte
		if err := cmp.Or(cudaFailure("cuDeviceGet", api.Device(&device, number)), cudaFailure("cuDeviceGetName", api.Name(&name[0], int32(len(name)), device))); err != nil {
			return nil, err
		}
		found = append(found, opener{untilNul(name[:]), func() (driver, error) {
			c := &cuda{api: api}
			return c, c.open(device)
		}})
	}
	return found, nil
}

var loadNVRTC = sync.OnceValues(func() (*nvrtcAPI, error) {
	toolkit := filepath.Join(cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda"), "lib64", "libnvrtc.so")
	return bind[nvrtcAPI]("libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", toolkit)
})

// NVRTCVersion returns that of the library that compiles kernels for CUDA.
func NVRTCVersion() (string, error) {
	nvrtc, err := loadNVRTC()
	if err != nil {
		return "", err
	}
	var major, minor int32
	if err := failure("nvrtcVersion", nvrtc.Version(&major, &minor)); err != nil {
		return "", err
	}
	return fmt.Sprintf("NVRTC %d.%d", major, minor), nil
}

func (c *cuda) open(device int32) (err error) {
	if c.version, err = NVRTCVersion(); err != nil {
		return err
	}
	c.nvrtc = first(loadNVRTC())
	var major, minor, count int32
	if err := cmp.Or(
		cudaFailure("cuDeviceGetAttribute", c.api.Attribute(&major, cudaCapabilityMajor, device)),
		cudaFailure("cuDeviceGetAttribute", c.api.Attribute(&minor, cudaCapabilityMinor, device)),
		failure("nvrtcGetNumSupportedArchs", c.nvrtc.Architectures(&count)),
	); err != nil {
		return err
	}
	own, known := 10*major+minor, make([]int32, count+1)
	if err := failure("nvrtcGetSupportedArchs", c.nvrtc.List(&known[0])); err != nil {
		return err
	}
	c.architecture = slices.Max(slices.DeleteFunc(known, func(a int32) bool { return a > own }))
	c.exact = c.architecture == own
	if c.architecture == 0 {
		return fmt.Errorf("%s does not compile for sm_%d", c.version, own)
	}
	if err := cudaFailure("cuDevicePrimaryCtxRetain", c.api.RetainContext(&c.context, device)); err != nil {
		return err
	}
	return c.within(func() error {
		return cudaFailure("cuStreamCreate", c.api.CreateStream(&c.stream, cudaStreamNonBlocking))
	})
}

// A context belongs to a thread. The program may use CUDA itself, so it gets its own back.
func (c *cuda) within(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before handle
	if err := cmp.Or(cudaFailure("cuCtxGetCurrent", c.api.Context(&before)), cudaFailure("cuCtxSetCurrent", c.api.SetContext(c.context))); err != nil {
		return err
	}
	return cmp.Or(work(), cudaFailure("cuCtxSetCurrent", c.api.SetContext(before)))
}

func (c *cuda) options() []string {
	kind := "compute"
	if c.exact {
		kind = "sm"
	}
	return []string{fmt.Sprintf("--gpu-architecture=%s_%d", kind, c.architecture), "--fmad=false", "-w"}
}

func (c *cuda) identity() []string { return append(c.options(), c.version) }

func (c *cuda) compile(source string) ([]byte, error) {
	var program handle
	if err := failure("nvrtcCreateProgram", c.nvrtc.Create(&program, source, "skel.cu", 0, 0, 0)); err != nil {
		return nil, err
	}
	defer c.nvrtc.Destroy(&program)
	fetch := func(size func(handle, *int) int32, get func(handle, *byte) int32) ([]byte, error) {
		var n int
		err := failure("NVRTC", size(program, &n))
		text := make([]byte, n+1)
		return text, cmp.Or(err, failure("NVRTC", get(program, &text[0])))
	}
	var options []*byte
	for _, option := range c.options() {
		options = append(options, terminated(option))
	}
	if c.nvrtc.Compile(program, int32(len(options)), &options[0]) != 0 {
		log, err := fetch(c.nvrtc.LogSize, c.nvrtc.Log)
		return nil, cmp.Or(err, rejection(log))
	}
	if c.exact {
		return fetch(c.nvrtc.BinarySize, c.nvrtc.Binary)
	}
	return fetch(c.nvrtc.PTXSize, c.nvrtc.PTX)
}

func terminated(text string) *byte { return &append([]byte(text), 0)[0] }

func rejection(log []byte) error {
	return fmt.Errorf("%w:\n%s", ErrRejected, bytes.TrimRight(log, "\x00\n"))
}

func (c *cuda) load(binary []byte) (module handle, err error) {
	if status := c.api.Load(&module, &binary[0]); status != 0 {
		return 0, fmt.Errorf("%w: cuModuleLoadData returned %d", ErrRejected, status)
	}
	return module, nil
}

func (c *cuda) kernel(module handle, name string) (function handle, err error) {
	err = cudaFailure("cuModuleGetFunction", c.api.Function(&function, module, name))
	return function, err
}

func (c *cuda) allocate(bytes int) (buffer handle, err error) {
	err = cudaFailure("cuMemAlloc", c.api.Allocate(&buffer, bytes))
	return buffer, err
}

func (c *cuda) free(buffer handle) error { return cudaFailure("cuMemFree", c.api.Free(buffer)) }

func (c *cuda) write(buffer handle, offset int, from []byte) error {
	defer runtime.KeepAlive(from)
	return cmp.Or(cudaFailure("cuMemcpyHtoDAsync", c.api.Write(buffer+handle(offset), &from[0], len(from), c.stream)), c.wait())
}

func (c *cuda) read(buffer handle, offset int, to []byte) error {
	defer runtime.KeepAlive(to)
	return cmp.Or(cudaFailure("cuMemcpyDtoHAsync", c.api.Read(&to[0], buffer+handle(offset), len(to), c.stream)), c.wait())
}

func (c *cuda) launch(kernel handle, blocks, lanes int, arguments []uint64) error {
	pointers := make([]*uint64, len(arguments))
	for i := range arguments {
		pointers[i] = &arguments[i]
	}
	return failure("cuLaunchKernel", c.api.Launch(kernel, blocks, 1, 1, lanes, 1, 1, 0, c.stream, &pointers[0], 0))
}

func (c *cuda) wait() error { return failure("cuStreamSynchronize", c.api.Wait(c.stream)) }

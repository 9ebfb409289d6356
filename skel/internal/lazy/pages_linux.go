package lazy

import (
	"os"
	"syscall"
	"unsafe"
)

// preferHugePages spares memory that is about to be filled most of its page faults.
func preferHugePages(first unsafe.Pointer, bytes int) {
	skipped := int(-uintptr(first) % uintptr(os.Getpagesize()))
	_ = syscall.Madvise(unsafe.Slice((*byte)(first), bytes)[skipped:], syscall.MADV_HUGEPAGE) // It is only advice.
}

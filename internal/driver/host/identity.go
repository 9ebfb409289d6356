package host

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"heddle/internal/driver/gccargs"
)

// bootID tells this machine from others that share the user's cache, on which -march=native may mean something else.
const bootID = "/proc/sys/kernel/random/boot_id"

// redirectingFlags name files or programs that change what the compiler does.
const redirectingFlags = "-B* -specs* --specs* --config* -wrapper -fplugin* -Xclang"

// identity returns words that change whenever the compiler might answer otherwise under the
// flags. It fails for a wrapper such as ccache or mpicc, behind which the compiler can change unseen.
func (c Compiler) identity(flags []string) (words []string, ok bool) {
	args := slices.Concat(c.Name[1:], flags)
	if line := gccargs.Parse(args); line.Has(redirectingFlags) || len(line.Only(gccargs.Input)) > 0 {
		return nil, false
	}
	program, ok := describeCompiler(c.path)
	boot, err := os.ReadFile(bootID)
	return slices.Concat([]string{c.path, program, string(boot)}, args, slices.Sorted(slices.Values(os.Environ()))), ok && err == nil
}

// describeCompiler returns the real name, size and date of the program at path, if it is gcc or clang itself.
func describeCompiler(path string) (description string, ok bool) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || !regexp.MustCompile(`(^|-)(gcc|gfortran|clang)(-[0-9.]+)?$`).MatchString(filepath.Base(path)) {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", false
	}
	magic := make([]byte, len(elf.ELFMAG))
	_, err = io.ReadFull(file, magic)
	return fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano()), err == nil && string(magic) == elf.ELFMAG
}

// Package runtime holds the C that generated kernels are linked with.
package runtime

import (
	"embed"
	"regexp"
	"slices"
	"strings"
)

// File is a file of C.
type File struct{ Name, Text string }

//go:embed c spaces mpi device
var parts embed.FS

// join returns a file made of the given parts, each of which uses the ones before.
func join(name string, paths ...string) File {
	var texts []string
	for _, path := range paths {
		text, err := parts.ReadFile(path)
		if err != nil {
			panic(err)
		}
		texts = append(texts, string(text))
	}
	return File{name, strings.Join(texts, "\n")}
}

// Header declares what kernels call.
func Header() File { return join("heddle_runtime.h", "c/heddle_runtime.h") }

// Source defines what [Header] declares. Each object has a private copy of it.
func Source() File {
	return join("heddle_runtime.c", "c/state.c", "c/process.c", "c/setup.c", "c/statistics.c", "c/overlap.c", "c/race.c",
		"c/teams.c", "c/steps.c", "c/scatter.c", "c/library.c")
}

// RanksHeader declares what regions call to run on MPI ranks. It includes [Header].
func RanksHeader() File { return join("heddle_ranks.h", "spaces/heddle_ranks.h") }

// HostDeclarations declare what the user's own code calls when its data may be on other ranks.
func HostDeclarations() string { return join("", "spaces/host.h").Text }

// RanksSource defines what [RanksHeader] and [HostDeclarations] declare. A program has one copy of it.
func RanksSource() File {
	return spacesSource([]string{"mpi/terms.c"}, []string{"mpi/mirrors.c", "mpi/reads.c", "mpi/messages.c"}, []string{"mpi/gather.c", "mpi/partition.c", "mpi/parts.c"}, "mpi/start.c")
}

// DevicesSource takes the place of [RanksSource] where the spaces are the devices of a driver, "cuda" or "opencl".
func DevicesSource(driver string) File {
	file := spacesSource([]string{"device/terms.c", "device/" + driver + ".c"}, []string{"device/transfers.c"}, []string{"device/kernels.c"}, "device/start.c")
	file.Text = "#define TARGET \"" + driver + "\"\n" + file.Text
	return file
}

// spacesSource puts the parts for one kind of space among those that all kinds share.
func spacesSource(terms, transfers, work []string, start string) File {
	return join("heddle_ranks.c", slices.Concat(
		[]string{"spaces/basics.c", "spaces/threads.c"}, terms, []string{"c/process.c", "c/statistics.c", "spaces/maps.c", "spaces/slabs.c", "spaces/directory.c", "spaces/plans.c"},
		transfers, []string{"spaces/views.c", "spaces/inspection.c", "spaces/phases.c"},
		work, []string{"spaces/commands.c", "spaces/launch.c", "spaces/host.c", start})...)
}

// Dialect returns the text that starts a driver's kernels.
func Dialect(driver string) string {
	return join("", "device/dialect."+driver, "device/dialect.h").Text
}

// Symbols returns the external symbols that [Source] defines.
func Symbols() []string {
	declaration := regexp.MustCompile(`(?m)^HEDDLE_API [^(;]*?(\w+)[(;]`)
	var symbols []string
	for _, match := range declaration.FindAllStringSubmatch(Header().Text, -1) {
		symbols = append(symbols, match[1])
	}
	slices.Sort(symbols)
	return symbols
}

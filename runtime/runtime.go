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

//go:embed c mpi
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
func RanksHeader() File { return join("heddle_ranks.h", "mpi/heddle_ranks.h") }

// HostDeclarations declare what the user's own code calls when its data may be on other ranks.
func HostDeclarations() string { return join("", "mpi/host.h").Text }

// RanksSource defines what [RanksHeader] and [HostDeclarations] declare. A program has one copy of it.
func RanksSource() File {
	return join("heddle_ranks.c", "mpi/basics.c", "c/process.c", "c/statistics.c", "mpi/maps.c", "mpi/slabs.c", "mpi/directory.c",
		"mpi/plans.c", "mpi/messages.c", "mpi/views.c", "mpi/inspection.c", "mpi/phases.c",
		"mpi/partition.c", "mpi/parts.c", "mpi/commands.c", "mpi/launch.c", "mpi/host.c", "mpi/start.c")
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

// Package runtime holds the C that generated kernels are linked with.
package runtime

import (
	"embed"
	"fmt"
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

// SpacesSource defines what [RanksHeader] and [HostDeclarations] declare. A program has one copy of it. The spaces
// are the devices of a driver, "cuda" or "opencl", or with none MPI's ranks. target is what the statistics call them.
func SpacesSource(target, driver string, hasRanks bool) File {
	terms, transfers := []string{"mpi/terms.c"}, []string{"mpi/mirrors.c", "mpi/reads.c", "mpi/messages.c"}
	work := []string{"mpi/gather.c", "mpi/partition.c", "mpi/parts.c"}
	job, tree, start := "mpi/job.c", []string{"mpi/tree.c"}, "mpi/start.c"
	if driver != "" {
		terms, transfers = []string{"device/terms.c", "device/" + driver + ".c"}, []string{"device/queues.c", "device/transfers.c"}
		tree = append(tree, "device/cluster.c")
		work = []string{"device/waking.c", "device/kernels.c", "device/folds.c", "device/scatters.c"}
	}
	if !hasRanks {
		job, tree, start = "device/job.c", []string{"device/alone.c"}, "device/start.c"
	}
	file := join("heddle_ranks.c", slices.Concat(
		[]string{"spaces/basics.c", "spaces/threads.c", job}, terms,
		[]string{"c/process.c", "c/statistics.c", "spaces/maps.c", "spaces/slabs.c", "spaces/directory.c", "spaces/plans.c"},
		tree, transfers, []string{"spaces/views.c", "spaces/inspection.c", "spaces/phases.c"},
		work, []string{"spaces/commands.c", "spaces/launch.c", "spaces/host.c", start})...)
	file.Text = fmt.Sprintf("#define TARGET %q\n", target) + file.Text
	return file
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

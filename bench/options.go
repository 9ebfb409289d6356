package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// mode is what a run measures, by the name of its flag. With none, it is the programs beside their peers.
type mode string

const (
	portableMode    mode = "portable"
	derivativesMode mode = "derivatives"
	ranksMode       mode = "ranks"
	gpuMode         mode = "gpu"
	fortranMode     mode = "fortran"
)

// options is the validated command line.
type options struct {
	dir        string
	heddle     string
	flags      []string
	contenders []contender // in table order; the others are checked against the first
	mode       mode
	sizes      []size
	repeat     int
	threads    int
	timeout    time.Duration
	tolerance  float64
	names      []string // empty means every program
}

// parseOptions reads the command line. The flag package's own messages go to usage.
func parseOptions(args []string, usage io.Writer) (options, error) {
	var o options
	set := flag.NewFlagSet("go run ./bench [flags] [NAME...]", flag.ContinueOnError)
	set.SetOutput(usage)
	set.StringVar(&o.dir, "dir", "bench", "`folder` that holds programs/, blas/, probe/ and derivatives/")
	set.StringVar(&o.heddle, "heddle", "bin/heddle", "`path` of the Heddle binary")
	flags := set.String("flags", "-O3 -march=native", "compiler `flags` for every contender")
	peers := set.String("peers", "", "comma-separated `contenders` besides gcc and Heddle; -peers= leaves only those two\n"+
		"(default graphite,polly,openblas, or adolc with -derivatives)")
	sizes := set.String("size", "medium", "problem `size`: small, medium, large or all")
	for m, usage := range map[mode]string{
		portableMode:    "compare only Heddle with -O2 and Heddle with -O2 -march=native -ffp-contract=off",
		derivativesMode: "time the derivatives that heddle ad writes",
		ranksMode:       "time the MPI target, beside MPI written by hand, and on a simulated cluster",
		gpuMode:         "time the CUDA target, beside a direct translation, cuBLAS and a copy",
		fortranMode:     "time the twins in Fortran, and their gradients, beside the C",
	} {
		set.BoolFunc(string(m), usage, func(string) error {
			if o.mode != "" && o.mode != m {
				return fmt.Errorf("leave out -%s, or this", o.mode)
			}
			o.mode = m
			return nil
		})
	}
	set.IntVar(&o.repeat, "repeat", 3, "timed runs of each build")
	set.IntVar(&o.threads, "threads", 2, "threads for each run")
	set.DurationVar(&o.timeout, "timeout", time.Minute, "time limit for each build and each run")
	set.Float64Var(&o.tolerance, "tolerance", 1e-6, "relative difference allowed from the reference's checksum")
	if err := set.Parse(args); err != nil {
		return options{}, err
	}
	if o.repeat < 1 || o.threads < 1 || o.timeout <= 0 {
		return options{}, errors.New("-repeat, -threads and -timeout must be positive")
	}
	if o.tolerance < 0 {
		return options{}, errors.New("-tolerance must not be negative")
	}

	o.flags, o.names = strings.Fields(*flags), set.Args()
	var err error
	if o.sizes, err = parseSizes(*sizes); err != nil {
		return options{}, err
	}
	given := map[string]bool{}
	set.Visit(func(f *flag.Flag) { given[f.Name] = true })
	switch o.mode {
	case portableMode:
		if given["flags"] {
			return options{}, errors.New("-portable chooses its own flags: leave out -flags")
		}
		o.flags, o.contenders = []string{"-O2"}, []contender{native, portable}
	case fortranMode:
		o.contenders = []contender{heddle, gfortran, heddleFortran}
	case gpuMode:
		o.contenders = []contender{heddle, direct, onGPU}
	case ranksMode:
		o.contenders, o.threads = []contender{gcc, oneRank, twoRanks}, 1
	}
	if o.contenders != nil && given["peers"] {
		return options{}, fmt.Errorf("-%s chooses its own contenders: leave out -peers", o.mode)
	} else if o.contenders != nil {
		return o, nil
	}
	chosen := []contender{graphite, polly, openBLAS}
	if o.mode == derivativesMode {
		chosen = []contender{adolc}
	}
	if given["peers"] {
		if chosen, err = parsePeers(*peers, chosen); err != nil {
			return options{}, err
		}
	}
	// gcc's builds come first because the others are checked against them.
	if o.mode == derivativesMode {
		o.contenders = slices.Concat([]contender{gcc, tangent, gradient, heddle, heddleGradient}, chosen)
	} else {
		o.contenders = slices.Concat([]contender{gcc}, chosen, []contender{heddle})
	}
	return o, nil
}

// parsePeers returns the listed peers, once each.
func parsePeers(list string, known []contender) ([]contender, error) {
	var peers []contender
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		c := contender(name)
		if !slices.Contains(known, c) {
			return nil, fmt.Errorf("unknown peer %q: choose from %v", name, known)
		}
		if !slices.Contains(peers, c) {
			peers = append(peers, c)
		}
	}
	return peers, nil
}

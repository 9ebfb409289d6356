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

// options is the validated command line.
type options struct {
	dir         string
	heddle      string
	flags       []string
	contenders  []contender // in table order; the others are checked against the first
	portable    bool
	derivatives bool
	ranks       bool
	gpu         bool
	fortran     bool
	sizes       []size
	repeat      int
	threads     int
	timeout     time.Duration
	tolerance   float64
	names       []string // empty means every program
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
	set.BoolVar(&o.portable, "portable", false,
		"compare only Heddle with -O2 and Heddle with -O2 -march=native -ffp-contract=off")
	set.BoolVar(&o.derivatives, "derivatives", false, "time the derivatives that heddle ad writes")
	set.BoolVar(&o.ranks, "ranks", false, "time the MPI target, beside MPI written by hand, and on a simulated cluster")
	set.BoolVar(&o.gpu, "gpu", false, "time the CUDA target, beside a direct translation, cuBLAS and a copy")
	set.BoolVar(&o.fortran, "fortran", false, "time the twins in Fortran, and their gradients, beside the C")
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
	if o.portable {
		for _, name := range []string{"flags", "peers", "derivatives", "ranks", "gpu", "fortran"} {
			if given[name] {
				return options{}, fmt.Errorf("-portable chooses its own flags and contenders: leave out -%s", name)
			}
		}
		o.flags, o.contenders = []string{"-O2"}, []contender{native, portable}
		return o, nil
	}

	if o.fortran {
		if given["peers"] || o.derivatives || o.ranks || o.gpu {
			return options{}, errors.New("-fortran chooses its own contenders: leave out -peers, -derivatives, -ranks and -gpu")
		}
		o.contenders = []contender{heddle, gfortran, heddleFortran}
		return o, nil
	}
	if o.gpu {
		if given["peers"] || o.derivatives || o.ranks {
			return options{}, errors.New("-gpu chooses its own contenders: leave out -peers, -derivatives and -ranks")
		}
		o.contenders = []contender{heddle, direct, onGPU}
		return o, nil
	}
	if o.ranks {
		if given["peers"] || o.derivatives {
			return options{}, errors.New("-ranks chooses its own contenders: leave out -peers and -derivatives")
		}
		o.contenders, o.threads = []contender{gcc, oneRank, twoRanks}, 1
		return o, nil
	}
	chosen := []contender{graphite, polly, openBLAS}
	if o.derivatives {
		chosen = []contender{adolc}
	}
	if given["peers"] {
		if chosen, err = parsePeers(*peers, chosen); err != nil {
			return options{}, err
		}
	}
	// gcc's builds come first because the others are checked against them.
	if o.derivatives {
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

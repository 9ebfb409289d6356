package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"heddle/internal/testenv"

	"github.com/rogpeppe/go-internal/testscript"
)

// buildHeddle returns a directory that holds heddle, heddle-cc and heddle-fc.
func buildHeddle(t *testing.T) string {
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, link := range []string{"heddle-cc", "heddle-fc"} {
		if err := os.Symlink("heddle", filepath.Join(bin, link)); err != nil {
			t.Fatal(err)
		}
	}
	return bin
}

// TestWithGo runs the scripts that need the go command and the repository: those of heddle skel, and of installing.
func TestWithGo(t *testing.T) {
	t.Parallel()
	bin := buildHeddle(t)
	root, rootErr := filepath.Abs("../..")
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err = errors.Join(err, rootErr); err != nil {
		t.Fatal(err)
	}
	build, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Vars = append(env.Vars, "HEDDLE_ROOT="+root, "GOCACHE="+build, "GOMODCACHE="+modules, "GOPROXY=off", "GOFLAGS=-buildvcs=false", "XDG_CACHE_HOME="+filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
	})
}

// TestScripts drives the real binary over each host compiler. Every script
// starts with the files of testdata/common, and with the host's name in $CC.
func TestScripts(t *testing.T) {
	bin, cache := buildHeddle(t), t.TempDir()
	for _, compiler := range []string{"gcc", "clang-19"} {
		t.Run(compiler, func(t *testing.T) {
			if _, err := exec.LookPath(compiler); err != nil {
				t.Fatalf("%v: make test installs it", err)
			}
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join("testdata", "script"),
				Setup: func(env *testscript.Env) error {
					env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
					env.Setenv("HEDDLE", filepath.Join(bin, "heddle"))
					// Scripts have no home, and so would compile the runtime for every build.
					env.Setenv("XDG_CACHE_HOME", cache)
					env.Setenv("CC", compiler)
					env.Setenv("HEDDLE_CC", compiler)
					for _, name := range []string{"HEDDLE_STRICT", "HEDDLE_FORCE", "HEDDLE_STATS"} {
						env.Setenv(name, "1")
					}
					env.Vars = append(env.Vars, testenv.OpenMPI()...)
					return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join("testdata", "common")))
				},
				Condition: func(name string) (bool, error) { return name == compiler, nil },
			})
		})
	}
}

package modfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"heddle/internal/front/fortran/syntax"
)

// sample returns the file that gfortran writes for a small module.
func sample(t testing.TB) []byte {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.Command("gfortran", "-fsyntax-only", "-ffree-form", "-x", "f95", "-J", dir, "-")
	cmd.Stdin = bytes.NewBufferString(`module sample
		real(8), parameter :: tenth = -0.1d0
		character(*), parameter :: text = 'it''s (a'
		real, allocatable, target :: grid(:, :)
		integer, private :: hidden
		integer :: row(-1:5), shared, twin, other
		common /block/ shared
		equivalence (twin, other)
		type base
			integer, private :: id = 7
		end type
		type, extends(base) :: cell
			real, pointer :: p(:)
		end type
		type(cell) :: one
	end module`)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	contents, err := os.ReadFile(filepath.Join(dir, "sample.mod"))
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestReadsWhatGfortranWrites(t *testing.T) {
	m, err := Read(sample(t))
	if err != nil {
		t.Fatal(err)
	}
	names := m.Names
	tenth, _ := strconv.ParseFloat(names["tenth"].Value.(*syntax.Number).Digits, 64)
	row, cell := names["row"].Dims[0].Value.(*syntax.Triplet), names["one"].Derived
	for what, holds := range map[string]bool{
		"a constant is exact":      tenth == -0.1,
		"bounds are read":          row.Lower.(*syntax.Number).Digits == "-1" && row.Upper.(*syntax.Number).Digits == "5",
		"attributes are read":      names["grid"].Attributes == syntax.Allocatable|syntax.Target && len(names["grid"].Dims) == 2,
		"private names are absent": names["hidden"] == nil,
		"shared storage is marked": names["shared"].Overlaid && names["twin"].Overlaid && !names["row"].Overlaid,
		"a type has its parent":    cell == names["Cell"] && cell.Extends && cell.Components[0].Derived == names["Base"],
		"defaults are read":        names["Base"].Components[0].Value.(*syntax.Number).Digits == "7" && cell.Components[1].Value == nil,
		"components have access":   names["Base"].Components[0].Attributes.Has(syntax.Private) && cell.Components[1].Attributes == syntax.Pointer,
	} {
		if !holds {
			t.Errorf("it is not so that %s", what)
		}
	}
}

func TestRefusesOtherFiles(t *testing.T) {
	const start = "GFORTRAN module version '15'\n"
	for _, text := range []string{"", "GFORTRAN module version '9'\n()()()()", start + "(()", start + "())", start + "('a)"} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
	whole := sample(t)
	if _, err := Read(whole[:len(whole)/2]); err == nil {
		t.Error("half a file was read")
	}
}

func FuzzParse(f *testing.F) {
	unzipped, err := gzip.NewReader(bytes.NewReader(sample(f)))
	if err != nil {
		f.Fatal(err)
	}
	text, err := io.ReadAll(unzipped)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	f.Fuzz(func(_ *testing.T, text []byte) { _, _ = Parse(text) })
}

package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestEveryProgramStatesOneRoof(t *testing.T) {
	programs, err := findPrograms(".", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		source, err := os.ReadFile(p.source)
		if n := strings.Count(string(source), "bench_roof_"); err != nil || n != 1 {
			t.Errorf("%s states %d roofs: %v", p.name, n, err)
		}
	}
}

func TestFindPrograms(t *testing.T) {
	got, err := findPrograms(".", []string{"nbody", "matmul_float"})
	want := []program{
		{name: "nbody", source: "programs/nbody.c"},
		{name: "matmul_float", source: "programs/matmul_float.c", twin: "blas/matmul_float.c"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := findPrograms(".", []string{"missing"}); err == nil {
		t.Error("found a program that does not exist")
	}
}

func TestEveryObjectiveHasASetUp(t *testing.T) {
	objectives, err := sourceNames("derivatives")
	setUps, setUpErr := sourceNames("derivatives/setup")
	if err != nil || setUpErr != nil || !slices.Equal(objectives, setUps) {
		t.Errorf("objectives %v (%v), set-ups %v (%v)", objectives, err, setUps, setUpErr)
	}
}

package main

import (
	"slices"
	"testing"
)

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

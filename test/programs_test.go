package test

import "testing"

// checkBenchmarks applies a check to the small version of each benchmark program.
func checkBenchmarks(t *testing.T, h heddle, check check, flags []string, settings ...setting) {
	accelerated := map[string]string{
		"acoustic_wave_2d":    "propagate",
		"biquad_cascade":      "filter",
		"nbody":               "main",
		"harris_corners":      "main",
		"sequence_alignment":  "main",
		"tridiagonal_columns": "main",
		"adam_optimizer":      "train",
		"advection_1d":        "simulate",
		"conduction_3d":       "simulate",
		"conv_layer":          "forward",
		"game_of_life":        "evolve",
		"gauss_elimination":   "eliminate",
		"gram_matrix":         "gram",
		"matmul_double":       "matmul",
		"matmul_float":        "matmul",
		"matrix_chain":        "order_chain",
		"min_plus":            "square",
		"pagerank":            "rank_pages",
		"skinny_product":      "main",
		"option_prices":       "main",
		"triangular_product":  "correlate",
		"symmetric_product":   "apply",
		"triangular_solve":    "substitute",
		"householder_qr":      "triangularize",
		"nearest_centres":     "assign",
		"rna_folding":         "fold",
		"periodic_heat_2d":    "diffuse",
		"fdtd_with_probes":    "simulate",
		"dense_layer":         "forward",
		"structure_factor":    "scatter",
		"sinkhorn":            "balance",
		"sor_poisson":         "relax",
		"spd_factor":          "factor",
		"tensor_contraction":  "add_ladder",
		"unsharp_mask":        "sharpen",
	}
	h.checkFolder(t, "../bench/programs", accelerated, func(dir, source string) (output, error) {
		_, got, err := check(h, dir, append([]string{"-DBENCH_SMALL", source}, flags...), settings...)
		return got, err
	})
}

func TestBenchmarksMatchGCC(t *testing.T) {
	t.Parallel()
	checkBenchmarks(t, unbiased, heddle.matchesGCC, []string{"-O2"}, everySetting()...)
}

// The baseline x86-64 has no fused multiply-add, so it takes -march to make contraction happen.
func TestContractedBenchmarksIgnoreThreadCount(t *testing.T) {
	t.Parallel()
	checkBenchmarks(t, unbiased, heddle.ignoresThreadCount, []string{"-O2", "-march=native"}, forced(3))
}

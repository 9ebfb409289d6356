package main

import (
	"math"
	"testing"
)

func TestStatistics(t *testing.T) {
	tests := []struct {
		name      string
		got, want float64
	}{
		{"median of one", median([]float64{7}), 7},
		{"median of an odd count", median([]float64{9, 1, 2}), 2},
		{"median of an even count", median([]float64{9, 1, 4, 2}), 3},
		{"spread of one", spread([]float64{7}), 0},
		{"spread of several", spread([]float64{11, 9, 10}), 0.1},
		{"geomean", geomean([]float64{2, 8}), 4},
		{"geomean of reciprocals", geomean([]float64{5, 0.2}), 1},
	}
	for _, tt := range tests {
		if math.IsNaN(tt.got) || math.Abs(tt.got-tt.want) > 1e-12 {
			t.Errorf("%s = %v, want %v", tt.name, tt.got, tt.want)
		}
	}
}

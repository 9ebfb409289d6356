package check

import (
	"fmt"
	"slices"
	"testing"

	"heddle/internal/driver"
)

func TestFindFaults(t *testing.T) {
	regions := make([]driver.Region, 9)
	for i := range regions {
		regions[i].Number = i + 1
	}
	for _, test := range []struct {
		// The program differs when all the regions of any one cause are on.
		causes [][]int
		want   string
	}{
		{[][]int{{1}}, "1:true "},
		{[][]int{{9}}, "9:true "},
		{[][]int{{4}, {5}, {8}}, "4:true 5:true 8:true "},
		{[][]int{{2, 7}}, "7:false "},
		{[][]int{{}}, ""},
	} {
		faults, err := findFaults(regions, func(on []driver.Region) (bool, error) {
			isOff := func(n int) bool { return !slices.ContainsFunc(on, func(r driver.Region) bool { return r.Number == n }) }
			return slices.ContainsFunc(test.causes, func(cause []int) bool { return !slices.ContainsFunc(cause, isOff) }), nil
		})
		got := ""
		for _, f := range faults {
			got += fmt.Sprintf("%d:%v ", f.Number, f.alone)
		}
		if err != nil || got != test.want {
			t.Errorf("%v: got %q and %v, want %q", test.causes, got, err, test.want)
		}
	}
}

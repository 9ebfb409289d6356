package driver

import (
	"strings"
	"testing"
)

func TestSelection(t *testing.T) {
	regions := []RegionID{{"src/a.c", 1, "f_3"}, {"src/a.c", 2, "g_9"}, {"./ba.c", 1, "h_4"}, {"./ba.c", 3, "h_4_2"}}
	for list, want := range map[string]string{
		"0":               "",
		"1":               "f_3 h_4",
		"2-3":             "g_9 h_4_2",
		"g_9, h_4":        "g_9 h_4",
		"a.c:1":           "f_3",
		"-src/a.c:1,-h_4": "g_9 h_4_2",
		"ba.c:1-9,-3":     "h_4",
	} {
		s, err := parseSelection(list)
		var names []string
		for _, id := range regions {
			if s.has(id) {
				names = append(names, id.Name)
			}
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%q: got %q and %v, want %q", list, got, err, want)
		}
	}
	for _, list := range []string{"1,", "3-1", "1-", "relax", "a.c:", "99999999999999999999"} {
		if _, err := parseSelection(list); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}

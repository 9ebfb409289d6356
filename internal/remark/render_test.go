package remark

import (
	"io/fs"
	"strings"
	"testing"
)

func sourcesOf(files map[string]string) *Sources {
	return NewSources(func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
}

func TestWriteText(t *testing.T) {
	sources := sourcesOf(map[string]string{
		"a.c": "\ufefffor (;;)\r\n\t/*\xe9*/ u[i] = u[i-1];\r\n",
		"b.h": "/*漢\x1b*/ f(x);",
	})
	loop := Place{File: "a.c", Line: 1, Column: 1, Text: "for"}
	store, load := Place{File: "a.c", Line: 2, Column: 8, Text: "u[i]"}, Place{File: "a.c", Line: 2, Column: 15, Text: "u[i-1]"}
	var out strings.Builder
	err := WriteText(&out, []Remark{
		{Place: loop, Reason: "flow", Dependence: &Dependence{Loop: "i", Distance: 1, From: Access{store, Write}, To: Access{load, Read}}},
		{Place: loop, Reason: "anti", Dependence: &Dependence{Loop: "i", From: Access{load, Read}, To: Access{store, Write}}},
		{Place: loop, Reason: "call", Cause: &Place{File: "b.h", Line: 1, Column: 8, Text: "f(x)"}, Notes: []string{"help"}},
		{Place: store, Reason: "helper above", Cause: &loop},
		{Place: Place{File: "a.c", Line: 9}, Reason: "past the end", Region: "f_9", Measured: &Measurement{3, 2, 1, 0.25}},
		{Place: Place{File: "gone.c"}, Reason: "unreadable"},
	}, sources)
	const want = `a.c:1:1: flow
    1 | for (;;)
    2 |         /*é*/ u[i] = u[i-1];
      |               ^~~~   ^~~~~~ written by the previous iteration of i
a.c:1:1: anti
    1 | for (;;)
    2 |         /*é*/ u[i] = u[i-1];
      |               ^~~~   ^~~~~~
      |               read by an earlier iteration of i
a.c:1:1: call
    1 | for (;;)
  in b.h:
    1 | /*漢 */ f(x);
      |         ^~~~
  note: help
a.c:2:8: helper above
    2 |         /*é*/ u[i] = u[i-1];
  in a.c:
    1 | for (;;)
      | ^~~
a.c:9: past the end
  measured: region f_9 took 0.25 s; the kernel ran in 2 of 3 calls, and 1 failed a run-time check
gone.c: unreadable
`
	if err != nil || out.String() != want {
		t.Errorf("got %v and:\n%s\nwant:\n%s", err, &out, want)
	}
}

func TestWriteJSONOfNothingIsAnArray(t *testing.T) {
	var out strings.Builder
	if err := WriteJSON(&out, nil); err != nil || out.String() != "[]\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestRankByStats(t *testing.T) {
	remarks := []Remark{
		{Place: Place{File: "a/m.c"}, Reason: "light", Work: 1},
		{Place: Place{File: "a/m.c"}, Reason: "same name", Region: "f_1", Work: 5},
		{Place: Place{File: "b/m.c"}, Reason: "two runs", Region: "f_1", Work: 2},
		{Place: Place{File: "x (1).c"}, Reason: "elsewhere", Region: "g_2", Work: 3},
	}
	const twice = "heddle: region f_1 (b/m.c:1) target=cpu calls=1 ran=1 guard_failures=0 seconds=0.300000 bytes_moved=0\r\n"
	stats := ParseStats([]byte(twice + "noise\n" + twice +
		"no newline: heddle: region g_2 (../x (1).c:2) target=cpu calls=1 ran=1 guard_failures=0 seconds=0.500000 bytes_moved=0"))
	matched := Measure(remarks, stats)
	Rank(remarks)
	var order []string
	for _, r := range remarks {
		order = append(order, r.Reason)
	}
	if got, want := strings.Join(order, ", "), "two runs, elsewhere, same name, light"; !matched || got != want {
		t.Errorf("got %v and %q, want %q", matched, got, want)
	}
}

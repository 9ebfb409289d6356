package remark

import (
	"io/fs"
	"strings"
	"testing"
)

func TestWriteText(t *testing.T) {
	readFile := func(name string) ([]byte, error) {
		if name != "a.c" {
			return nil, fs.ErrNotExist
		}
		return []byte("\ufefffor (;;)\r\n  u[i] = u[i-1];\r\n"), nil
	}
	var out strings.Builder
	err := WriteText(&out, []Remark{
		{File: "a.c", Line: 1, CauseLine: 2, Reason: "kept", Notes: []string{"help"}},
		{File: "a.c", Line: 2, CauseLine: 2, Reason: "once"},
		{File: "a.c", Line: 9, Reason: "past the end"},
		{File: "gone.c", Reason: "unreadable"},
	}, readFile)
	const want = `a.c:1: kept
    1 | for (;;)
    2 |   u[i] = u[i-1];
  note: help
a.c:2: once
    2 |   u[i] = u[i-1];
a.c:9: past the end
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

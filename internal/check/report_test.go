package check

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestReport(t *testing.T) {
	const stats = "heddle: region a_1 (a.c:1) target=cpu calls=3 ran=2 guard_failures=1 seconds=0.1 bytes_moved=0\n" +
		"heddle: region a_9 (a.c:9) target=cpu calls=1 ran=0 guard_failures=0 seconds=0.0 bytes_moved=0\n"
	long := strings.Repeat("x", 500)
	for _, test := range []struct {
		plain, heddle string
		status        int
		want          string
		verdict       error
	}{
		{"1\n", "1\n", 0, "speed-up: 4.00x\nregions:  1 ran, 1 failed a run-time check\noutput:   identical (2 bytes)\n", nil},
		{"1\n2\n3\n", "1\n5\n3\n", 0, "line 2\n  plain:  \"2\\n\"\n  heddle: \"5\\n\"\n", ErrDiffer},
		{"1\n", "1\n2", 0, "line 2\n  plain:  (end of output)\n  heddle: \"2\"\n", ErrDiffer},
		{long + "a" + long, long + "b" + long, 0, `heddle: ..."` + long[:60] + "b" + long[:59] + `"...`, ErrDiffer},
		{"", "", 139, "plain 0, heddle 139", ErrDiffer},
	} {
		var out strings.Builder
		verdict := report(&out,
			outcome{stdout: []byte(test.plain), elapsed: 4 * time.Second},
			outcome{stdout: []byte(test.heddle), stderr: []byte(stats), status: test.status, elapsed: time.Second})
		if !errors.Is(verdict, test.verdict) || !strings.Contains(out.String(), test.want) {
			t.Errorf("got %v and:\n%s\nwant %v and:\n%s", verdict, &out, test.verdict, test.want)
		}
	}
}

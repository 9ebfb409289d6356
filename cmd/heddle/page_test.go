package main

import (
	"context"
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// rendering is what testdata/inspect.html finds in one frame of the page.
type rendering struct {
	Width                       int
	Dark                        bool
	Title                       string
	Active, Fetched, DeadLinks  []string
	Lines, Marks, Figures, Code []string
	Overflows, CodeBeside       bool
	DarkBackground              bool
	LeastContrast               float64
}

// markup would run, or load something, if the page took it for HTML.
const markup = `</script></style></title><img src=x onerror="document.title=1">`

// TestPageInBrowser shows the page of explain --html in Chromium, wide and narrow, light and dark.
func TestPageInBrowser(t *testing.T) {
	const name = `<img src=y onerror='z'> a&b.c`
	dir := t.TempDir()
	for _, from := range []string{"testdata/common/recur.h", "testdata/inspect.html"} {
		writeFile(t, filepath.Join(dir, filepath.Base(from)), readFile(t, from))
	}
	source := "\ufeff/* caf\xe9 " + markup + " */\n\tconst char *text = \"</script><script>z()</script>\";\n" + readFile(t, "testdata/common/nests.c")
	writeFile(t, filepath.Join(dir, name), strings.ReplaceAll(source, "\n", "\r\n"))
	explain := exec.Command(filepath.Join(buildHeddle(t), "heddle"), "explain", "--html", "page.html", name)
	explain.Dir = dir
	if out, err := explain.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	renderings := inspect(t, dir)
	if len(renderings) != 4 {
		t.Fatalf("got %d renderings, want 4", len(renderings))
	}
	for _, r := range renderings {
		for what, holds := range map[string]bool{
			"the file's name is text":          r.Title == "Heddle: "+name,
			"nothing runs or loads":            len(r.Active)+len(r.Fetched) == 0,
			"every link leads somewhere":       len(r.DeadLinks) == 0,
			"comments are text":                r.Lines[0] == "/* café "+markup+" */",
			"strings and tabs are kept":        r.Lines[1] == "\tconst char *text = \"</script><script>z()</script>\";",
			"no line is added or lost":         len(r.Lines) == strings.Count(source, "\n"),
			"dependences are marked":           containsAll(r.Marks, "u[i]", "u[i-1]", "x[i - 3]"),
			"tilings are drawn":                containsAll(r.Figures, "Independent tiles", "Pipeline of tiles", "Register tile"),
			"the generated code is shown":      strings.Contains(strings.Join(r.Code, ""), "int heddle_product_14("),
			"the code is beside it, if wide":   r.CodeBeside == (r.Width > 1000),
			"the page fits the window":         !r.Overflows,
			"the colours follow the scheme":    r.DarkBackground == r.Dark,
			"all text has contrast to be read": r.LeastContrast >= 4.5,
		} {
			if !holds {
				t.Errorf("at width %d, dark %v, it is not so that %s", r.Width, r.Dark, what)
			}
		}
	}
	if t.Failed() {
		t.Logf("%+v", renderings[0])
	}
}

// inspect serves dir, and returns what its inspect.html reports in headless Chromium.
func inspect(t *testing.T, dir string) []rendering {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, "chromium", append(args, server.URL+"/inspect.html")...)
	var messages strings.Builder
	browser.Stderr, browser.WaitDelay = &messages, 10*time.Second
	dom, err := browser.Output()
	if err != nil {
		t.Fatalf("%v (make test installs chromium)\n%s", err, &messages)
	}
	_, report, _ := strings.Cut(string(dom), "<output>")
	report, _, _ = strings.Cut(report, "</output>")
	var renderings []rendering
	if err := json.Unmarshal([]byte(html.UnescapeString(report)), &renderings); err != nil {
		t.Fatalf("%v\n%s", err, dom)
	}
	return renderings
}

func containsAll(list []string, wanted ...string) bool {
	return !slices.ContainsFunc(wanted, func(text string) bool { return !slices.Contains(list, text) })
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

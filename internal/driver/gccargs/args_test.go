package gccargs

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func parse(line string) Line { return Parse(strings.Fields(line)) }

func TestRoles(t *testing.T) {
	for role, options := range map[Role][]string{
		Input:      {"a.c", "-", "lib.a", "@missing"},
		Output:     {"-o a.c", "-oa.c", "--output=a.c", "--output a.c"},
		Language:   {"-x c", "-xc", "--language=c"},
		NoLink:     {"-c", "--compile"},
		NoObject:   {"-E", "-S", "-M", "-MM", "-###", "-fsyntax-only", "--version", "-print-file-name=libc.a", "-o"},
		Preprocess: {"-D X", "-DX=1", "-I a.c", "-include a.c", "-isystem d", "-undef", "-Wp,-DX", "--include=a.h"},
		Report:     {"-MD", "-MMD", "-MF a.c", "-MTx", "-Wp,-MD,a.d", "-P", "-fdump-tree-all", "-Wa,-adhln=a.lst"},
		Link:       {"-lm", "-l m", "-Wl,-z,now", "-Xlinker -E", "-u main", "-e start", "-static-libgcc", "-s", "-T a.ld"},
		Target:     {"-march=native", "-mno-avx", "--sysroot /s", "--target=x86_64-linux-gnu", "-B dir"},
		Codegen:    {"-fPIC", "-fno-pie", "-g3", "-fsanitize=address", "-fno-sanitize-recover=all", "-fno-strict-aliasing"},
		Math:       {"-ffast-math", "-fno-math-errno", "-frounding-math"},
		Compile:    {"-O2", "-Wall", "-std=c99", "-fopenmp", "-flto", "--param a=1", "-mllvm -polly", "-ffp-contract=fast"},
	} {
		for _, option := range options {
			if line := parse(option); len(line) != 1 || line[0].Role != role {
				t.Errorf("%s parses as %+v, want one argument of role %d", option, line, role)
			}
		}
	}
}

// lookup ranges over a map, so two entries of one name would make it choose at random.
func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, patterns := range roles {
		for pattern := range strings.FieldsSeq(patterns) {
			name := strings.TrimRight(pattern, "*_+")
			if seen[name] {
				t.Errorf("%s is listed twice", name)
			}
			seen[name] = true
		}
	}
}

func TestSourcesAndOutputs(t *testing.T) {
	for _, test := range []struct {
		line, want string
		links      bool
	}{
		{"d/a.c b.i c.cc d.s e.o", "d/a.c>a.out b.i>a.out", true},
		{"-c d/a.b.c b.i", "d/a.b.c>a.b.o b.i>b.o", false},
		{"-x c a.txt - -x c++ b.c -x none c.c -o x -o y", "a.txt>y ->y c.c>y", true},
		{"-lmain", "", true},
		{"a.h", "", false},
		{"-v", "", false},
	} {
		line := parse(test.line)
		var got []string
		for _, source := range line.Sources() {
			got = append(got, source.Value+">"+line.OutputOf(source))
		}
		if strings.Join(got, " ") != test.want || line.Links() != test.links {
			t.Errorf("%s: got %q, links %v; want %q, links %v", test.line, got, line.Links(), test.want, test.links)
		}
	}
}

func TestObstacle(t *testing.T) {
	for line, want := range map[string]string{
		"":                        "",
		"-O0 -O2":                 "",
		"-O2 -Og":                 "-Og",
		"--optimize=0":            "-O0",
		"-fno-builtin-sqrt":       "-fno-builtin-sqrt",
		"-fprofile-use=dir":       "-fprofile-use=dir",
		"-fno-short-enums":        "",
		"-nostdlib":               "-nostdlib",
		"-r -nostdlib":            "",
		"-Xlinker -O0 -o -ftrapv": "",
	} {
		if got, _, _ := strings.Cut(parse(line).Obstacle(), " "); got != want {
			t.Errorf("%q: the obstacle is %q, want %q", line, got, want)
		}
	}
}

func TestResponseFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"outer": "-c\r\n@inner -o", "inner": `"a b.c" -DS=\"x\ y\" '-DT="z"' ""`, "self": "@self"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"-c", "a b.c", `-DS="x y"`, `-DT="z"`, "", "-o", "out", "@self"}
	if got := parse("@outer out @self").Words(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzParse checks that a line, once respelled, means the same.
func FuzzParse(f *testing.F) {
	f.Add("-c a.c --output=x -x c - -Wp,-MD,a.d -fno-pie --optimize=2 -D")
	f.Fuzz(func(t *testing.T, text string) {
		first := Parse(Split(strings.ReplaceAll(text, "@", "")))
		second := Parse(first.Words())
		if !slices.EqualFunc(first, second, func(a, b Arg) bool { return a.Role == b.Role && a.Value == b.Value }) ||
			first.Obstacle() != second.Obstacle() {
			t.Errorf("%+v is read back as %+v", first, second)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add(`a "b c"`, `d\'`)
	f.Fuzz(func(t *testing.T, a, b string) {
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`).Replace
		if got := Split(`"` + escape(a) + "\"\n'" + escape(b) + "'"); !slices.Equal(got, []string{a, b}) {
			t.Errorf("%q and %q are read back as %q", a, b, got)
		}
	})
}

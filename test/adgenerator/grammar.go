package adgenerator

import (
	"embed"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

// A rule starts in the first column, as "name = pattern | 3* likelier pattern". A pattern is C with:
//
//	$rule        an expansion of the rule
//	$rule<v>     the same, where the rule's @it is this pattern's @v
//	#kind        something of that kind in scope; with none, the pattern is not chosen
//	$rule:v      an expansion, which @v then repeats; so too #kind:v
//	@v           a new name, the same throughout the pattern; @V is fit for file scope
//	`kind text`  brings text into scope until its block or for loop ends; `kind,other text` as two kinds
//	`-kind`      hides that kind until then; `-kind text` hides one
//	A %% B       puts A at file scope, and B in place
//
// Every for loop has braces, since they end its scope.
//
//go:embed grammar/*.txt
var grammarFiles embed.FS

type pattern struct {
	fileScope, inPlace string
	weight             int
	needs              []string // the kinds that must be in scope
}

type grammar map[string][]pattern

var (
	comment   = regexp.MustCompile(`(?m)^\s*//.*$`)
	ruleStart = regexp.MustCompile(`(?m)^(\w+) =`)
	weighted  = regexp.MustCompile(`^(\d+)\* `)
	kindUse   = regexp.MustCompile(`#(\w+)`)
)

func readGrammar() grammar {
	// Reading embedded files cannot fail.
	paths, _ := fs.Glob(grammarFiles, "grammar/*")
	rules := grammar{}
	for _, path := range paths {
		contents, _ := grammarFiles.ReadFile(path)
		text := comment.ReplaceAllString(string(contents), "")
		bodies := ruleStart.Split(text, -1)[1:]
		for i, start := range ruleStart.FindAllStringSubmatch(text, -1) {
			for choice := range strings.SplitSeq(strings.Join(strings.Fields(bodies[i]), " "), " | ") {
				rules[start[1]] = append(rules[start[1]], parsePattern(choice))
			}
		}
	}
	return rules
}

func parsePattern(text string) pattern {
	p := pattern{inPlace: text, weight: 1}
	if match := weighted.FindStringSubmatch(text); match != nil {
		p.weight, _ = strconv.Atoi(match[1])
		p.inPlace = text[len(match[0]):]
	}
	if before, after, found := strings.Cut(p.inPlace, " %% "); found {
		p.fileScope, p.inPlace = before, after
	}
	for _, match := range kindUse.FindAllStringSubmatch(p.inPlace, -1) {
		p.needs = append(p.needs, match[1])
	}
	return p
}

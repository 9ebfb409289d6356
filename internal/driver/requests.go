package driver

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
	"heddle/internal/ir"
)

// requestSyntax matches a pragma that is Heddle's to read. The groups are a loop's place, and all that follows a task's keyword.
var requestSyntax = regexp.MustCompile(`(?s)^#\s*pragma\s+(?:clang\s+loop\s+distribute\s*\(\s*(worker|master)\s*\)|distributed\s+on_cluster\b\s*=?(.*))`)

var rankSyntax = regexp.MustCompile(`^\s*\(?\s*(\d{1,9})\s*\)?\s*($|/[/*])`)

// IsRequest reports whether a token is a pragma that says where a statement should run.
func IsRequest(token ctext.Token) bool {
	return token.Kind == ctext.Directive && requestSyntax.MatchString(token.Text)
}

func mayHaveRequests(text []byte) bool { return bytes.Contains(text, []byte("distribute")) }

// TakeRequests returns a text with spaces in place of those pragmas, what they ask for, and a warning for each that makes no sense.
func TakeRequests(name string, text []byte) (blanked []byte, requests []*ir.Request, ignored []string) {
	if !mayHaveRequests(text) {
		return text, nil, nil
	}
	blanked = bytes.Clone(text)
	tokens := ctext.Code(name, text)
	for i, token := range tokens {
		if !IsRequest(token) {
			continue
		}
		for at := token.Start; at < token.End(); at++ {
			if text[at] != '\n' && text[at] != '\r' {
				blanked[at] = ' '
			}
		}
		if request, problem := parseRequest(token, tokens[i+1:]); request != nil {
			requests = append(requests, request)
		} else {
			ignored = append(ignored, fmt.Sprintf("%s:%d: this pragma is ignored: %s", token.File, token.Line, problem))
		}
	}
	return blanked, requests, ignored
}

func parseRequest(pragma ctext.Token, following []ctext.Token) (request *ir.Request, problem string) {
	statement := ctext.LeadingStatements(following, 1)
	code := slices.IndexFunc(statement, func(t ctext.Token) bool { return t.Kind != ctext.Directive })
	if code < 0 {
		return nil, "no statement follows it"
	}
	request = &ir.Request{Span: spanOf(statement[code:]), Wish: ir.OnRank}
	parts := requestSyntax.FindStringSubmatch(pragma.Text)
	switch rank := rankSyntax.FindStringSubmatch(parts[2]); {
	case parts[1] != "" && !slices.Contains([]string{"for", "while", "do"}, statement[code].Text):
		return nil, "no loop follows it"
	case parts[1] == "worker":
		request.Wish = ir.Spread
	case parts[1] == "master":
		request.Wish = ir.AtHome
	case rank == nil:
		return nil, "the rank must be a number, as in on_cluster = 2"
	default:
		request.Rank, _ = strconv.ParseInt(rank[1], 10, 64) // The syntax admits only numbers that fit.
	}
	return request, ""
}

func spanOf(tokens []ctext.Token) ir.Span {
	first, last := tokens[0], tokens[len(tokens)-1]
	return ir.Span{File: first.File, Line: first.Line, EndLine: last.Line, Start: first.Start, End: last.End()}
}

// toleratingRequests calls work with the flags, if any, under which the host accepts the requests in a command line's sources.
func (s *Session) toleratingRequests(ctx context.Context, line gccargs.Line, work func(flags []string) error) error {
	blanked := map[string][]byte{}
	for _, source := range line.Sources() {
		// The host reports a source that cannot be read.
		text, _ := s.readMarked(source.Value)
		if without, _, _ := TakeRequests(source.Value, text); !bytes.Equal(without, text) {
			blanked[source.Value] = without
		}
	}
	if len(blanked) == 0 {
		return work(nil)
	}
	macros, err := s.Host.Macros(ctx, targetFlags(line))
	if err != nil || !macros.IsClang() {
		return work([]string{"-Wno-unknown-pragmas"})
	}
	// clang has a pragma of that name, and rejects these values. It can be shown other text under a source's name.
	return WithTempDir(func(dir string) error {
		var flags []string
		for name, text := range blanked {
			path := filepath.Join(dir, strconv.Itoa(len(flags)))
			if err := os.WriteFile(path, text, 0o600); err != nil {
				return err
			}
			flags = append(flags, "-Xclang", "-remap-file", "-Xclang", name+";"+path)
		}
		return work(flags)
	})
}

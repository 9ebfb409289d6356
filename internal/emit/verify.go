package emit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"heddle/internal/compile"
	"heddle/internal/driver"
	"heddle/internal/driver/ctext"
	"heddle/internal/ir"
)

// mismatch means that an edited source does not preprocess to the text that heddle cc would compile.
type mismatch struct {
	// expected is the first token that is missing.
	expected ctext.Token
}

func (m *mismatch) Error() string {
	return fmt.Sprintf("%s:%d: the copy would not mean the same as the original, at %s", m.expected.File, m.expected.Line, m.expected.Text)
}

// transform compiles a unit and edits its copy. A seam that turns out not to
// fit the original text is refused, and the unit compiled again without it.
func (p *project) transform(ctx context.Context, u *unit) error {
	misfits := map[ir.Span]bool{}
	u.source.Editable = func(span ir.Span) string {
		if misfits[span] {
			return fromMacro
		}
		_, whyNot := u.locator.locate(span)
		return whyNot
	}
	for {
		var err error
		if u.result, err = p.session.Translate(ctx, u.source); err != nil {
			return err
		}
		failure := p.place(ctx, u, u.result.Seams)
		if failure == nil {
			break
		}
		if err := p.place(ctx, u, nil); err != nil {
			return err
		}
		known := len(misfits)
		for _, seam := range u.result.Seams {
			if p.place(ctx, u, []compile.Seam{seam}) != nil {
				misfits[seam.Span] = true
			}
		}
		if len(misfits) == known {
			return failure
		}
	}
	if u.hasKernels() {
		p.files[u.kernelSource()] = []byte(u.result.Kernels)
	}
	return nil
}

// place puts seams into the unit's copy, and checks the result. It adds #line
// directives only to the files that would otherwise change their meaning.
func (p *project) place(ctx context.Context, u *unit, seams []compile.Seam) error {
	var insertions []insertion
	for _, seam := range seams {
		statements, whyNot := u.locator.locate(seam.Span)
		if whyNot != "" {
			return fmt.Errorf("%s:%d: %s", seam.Span.File, seam.Span.Line, whyNot)
		}
		if seam.Kernel != "" {
			seam.Before = fmt.Sprintf("/* Runs the kernel %s; the original loops below are the fallback. */\n", seam.Kernel) + seam.Before
		}
		insertions = append(insertions, insertion{statements, seam.Before, seam.After})
	}
	delete(p.files, u.kernelHeaderPath())
	if len(seams) > 0 {
		p.files[u.kernelHeaderPath()] = u.declarations()
	}
	// The preprocessor leaves these two for the compiler, so no comparison would show them change.
	p.pinned[u.document] = slices.ContainsFunc(u.locator.expanded, func(t ctext.Token) bool {
		return t.Text == "__builtin_LINE" || t.Text == "__builtin_FILE"
	})
	for {
		p.files[u.path] = u.edit(u.kernelHeader(), insertions, p.pinned[u.document])
		err := p.verify(ctx, u, seams)
		wrong, ok := errors.AsType[*mismatch](err)
		if !ok {
			return err
		}
		culprit := p.documents[p.layout.absolute(wrong.expected.File)]
		if culprit == nil {
			culprit = u.document // It named itself in a #line.
		}
		if p.pinned[culprit] {
			return err
		}
		p.pinned[culprit] = true
		p.files[p.layout.place(culprit.name)] = culprit.edit("", nil, true)
	}
}

// verify preprocesses the unit's copy as the Makefile will, and compares it with the original's text and its seams.
func (p *project) verify(ctx context.Context, u *unit, seams []compile.Seam) error {
	var text []byte
	err := driver.WithTempDir(func(dir string) (err error) {
		if err := p.files.write(dir); err != nil {
			return err
		}
		compiler := p.session.Host
		compiler.Dir = dir
		text, err = compiler.Output(ctx, nil, append(u.line.SourceFlags(), "-w", "-E", "-x", "c", u.path)...)
		return err
	})
	if err != nil {
		return fmt.Errorf("preprocessing the copy of %s: %w", u.name, err)
	}
	got := slices.DeleteFunc(meaningful(u.path, text), func(t ctext.Token) bool { return filepath.Clean(t.File) == u.kernelHeaderPath() })
	return compareTokens(meaningful(u.name, driver.Stitch(u.source.Text, seams)), got)
}

// meaningful returns the tokens of preprocessed text, without the macro definitions that -g3 leaves in it.
func meaningful(name string, text []byte) []ctext.Token {
	return slices.DeleteFunc(ctext.Code(name, text), func(t ctext.Token) bool {
		return t.Kind == ctext.Directive && t.DirectiveName() != "pragma"
	})
}

func compareTokens(expected, got []ctext.Token) error {
	// __DATE__, __TIME__ and __TIMESTAMP__ differ from one run to the next in any case.
	clock := regexp.MustCompile(`\d\d:\d\d:\d\d|\w{3} [ \d]\d \d{4}`)
	same := func(a, b string) bool { return a == b || clock.MatchString(a) && clock.MatchString(b) }
	for i, token := range expected {
		if i == len(got) || !same(token.Text, got[i].Text) {
			return &mismatch{token}
		}
	}
	if len(got) > len(expected) {
		return &mismatch{got[len(expected)]}
	}
	return nil
}

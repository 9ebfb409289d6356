// Package emit writes a transformed program as sources that people can read, and build without Heddle.
package emit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"heddle/internal/compile"
	"heddle/internal/driver"
	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
	"heddle/internal/ir"
	"heddle/internal/remark"
	heddlert "heddle/runtime"
)

const makefileName = "Makefile"

// project is the output in the making.
type project struct {
	session *driver.Session
	layout  layout
	// line has the flags of the first unit, which the runtime and the links get too.
	line  gccargs.Line
	units []*unit
	// documents are the user's sources and headers, by absolute path.
	documents map[string]*document
	// files are the contents of the output directory.
	files tree
	// pinned holds the documents that need #line directives.
	pinned map[*document]bool
	// moreFlags are what Fortran needs in the output directory, beyond the user's flags.
	moreFlags []string
}

// unit is one source file and what was made of it.
type unit struct {
	*document
	source *driver.Source
	// line has the user's flags, as they must be in the output directory.
	line    gccargs.Line
	locator *locator
	result  *compile.Result
	outline compile.FortranOutline
	// id names the unit's symbols and generated files, and path is where its copy goes.
	id, path string
	// program is what to call the one that it starts, if any.
	program string
}

func (u *unit) hasKernels() bool     { return len(u.result.Seams) > 0 }
func (u *unit) kernelSource() string { return u.id + "_kernels.c" }
func (u *unit) kernelHeader() string { return u.id + "_kernels.h" }

func (u *unit) deviceSource(target compile.Target) string {
	return u.id + map[compile.Target]string{compile.CUDA: "_device.cu", compile.OpenCL: "_device.cl"}[target.Driver()]
}

// kernelHeaderPath is beside the source, where its #include finds it with no search path.
func (u *unit) kernelHeaderPath() string {
	return filepath.Join(filepath.Dir(u.path), u.kernelHeader())
}

// Run writes the command line's sources into dir, and prints what it did.
func Run(ctx context.Context, session *driver.Session, line gccargs.Line, dir string) error {
	for _, input := range line.Sources() {
		if input.Value == gccargs.Stdin || input.SourceLanguage() != gccargs.LanguageC && !input.IsFortran() {
			return fmt.Errorf("emit edits source files in C or Fortran, and %s is not one", input.Value)
		}
	}
	return session.Load(ctx, line, func(sources []*driver.Source) error { return write(ctx, session, line, sources, dir) })
}

func write(ctx context.Context, session *driver.Session, line gccargs.Line, sources []*driver.Source, dir string) error {
	if obstacle := line.Obstacle(); obstacle != "" {
		session.Warn("nothing is transformed: " + obstacle)
	}
	for _, source := range sources {
		if obstacle := line.For(source.Input).Obstacle(); obstacle != line.Obstacle() {
			session.Warn("nothing in " + source.Input.Value + " is transformed: " + obstacle)
		}
	}
	p, err := newProject(session, line, sources)
	if err != nil {
		return err
	}
	for _, u := range p.units {
		transform := p.transform
		if u.isFortran() {
			transform = p.transformFortran
		}
		if err := transform(ctx, u); err != nil {
			return err
		}
		if u.result.Device != "" {
			if p.files.has(u.deviceSource(session.Target)) {
				return fmt.Errorf("%s has the name of a file that emit writes: rename it", u.deviceSource(session.Target))
			}
			p.files[u.deviceSource(session.Target)] = []byte(u.result.Device)
		}
	}
	for _, file := range p.runtime() {
		p.files[file.Name] = []byte(file.Text)
	}
	p.files[makefileName] = p.makefile(ctx)
	if err := publish(dir, p.files, p.layout.files); err != nil {
		return err
	}
	return p.report(dir)
}

// newProject reads the user's files and gives each its place.
func newProject(session *driver.Session, line gccargs.Line, sources []*driver.Source) (*project, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &project{
		session: session, layout: layout{workDir: workDir},
		documents: map[string]*document{}, files: tree{}, pinned: map[*document]bool{},
	}
	for _, source := range sources {
		if p.documents[p.layout.absolute(source.Input.Value)] != nil {
			return nil, fmt.Errorf("%s is given twice, or also included by another source", source.Input.Value)
		}
		if err := p.read(source.Input.Value, source); err != nil {
			return nil, err
		}
	}
	outlines, all := make([]compile.FortranOutline, len(sources)), slices.Clone(line)
	for i, source := range sources {
		all = append(all, source.Input.Own...)
		headers := ctext.UserHeaders(source.Text)
		if source.Input.IsFortran() {
			if outlines[i], err = source.Outline(); err != nil {
				return nil, err
			}
			headers = includedBy(source, outlines[i].Files, line.For(source.Input), p.layout)
		}
		for _, header := range headers {
			if err := p.read(header, source); err != nil {
				return nil, err
			}
		}
	}
	p.layout = newLayout(workDir, slices.Collect(maps.Values(p.documents)), all)
	for _, d := range p.documents {
		path := p.layout.place(d.name)
		if slices.Contains([]string{makefileName, heddlert.Header().Name, heddlert.Source().Name, heddlert.RanksHeader().Name, driver.SpacesSource(compile.MPI).Name}, path) {
			return nil, fmt.Errorf("%s has the name of a file that emit writes: rename it", d.name)
		}
		p.files[path] = []byte(d.text)
	}
	for i, source := range sources {
		p.addUnit(source, outlines[i], p.layout.relocate(line.For(source.Input)))
	}
	p.line, p.moreFlags = p.units[0].line, p.libraryModuleFlags(all)
	return p, nil
}

func (p *project) read(name string, reader *driver.Source) error {
	path := p.layout.absolute(name)
	if p.documents[path] != nil {
		return nil
	}
	text, err := os.ReadFile(name)
	if reader.Input.IsFortran() {
		p.documents[path] = &document{name: name, text: string(text)}
	} else {
		p.documents[path] = newDocument(name, withRequestsAsComments(name, text))
	}
	return err
}

// addUnit gives a source an identifier under which none of its files clashes with another.
func (p *project) addUnit(source *driver.Source, outline compile.FortranOutline, line gccargs.Line) {
	d := p.documents[p.layout.absolute(source.Input.Value)]
	u := &unit{document: d, source: source, line: line, path: p.layout.place(d.name), outline: outline}
	stem := regexp.MustCompile(`\W`).ReplaceAllString(source.Input.Stem(), "_")
	if u.isFortran() {
		u.program, stem = stem, strings.ToLower(stem[:min(len(stem), longestFortranID)])
	} else {
		u.locator = newLocator(d.name, []byte(d.text), source.Text)
	}
	u.id = ir.Distinct(stem, func(id string) bool {
		u.id = id
		return p.files.has(u.kernelSource()) || p.files.has(u.kernelHeaderPath()) ||
			slices.ContainsFunc(p.units, func(other *unit) bool { return other.id == id || other.id+"_kernels" == id })
	})
	source.Unit, u.program = u.id, cmp.Or(u.program, u.id)
	p.units = append(p.units, u)
}

func (p *project) hasKernels() bool { return slices.ContainsFunc(p.units, (*unit).hasKernels) }

// runtime returns the files of it that the project needs.
func (p *project) runtime() []heddlert.File {
	switch {
	case p.session.Target.HasSpaces():
		return []heddlert.File{heddlert.Header(), heddlert.Source(), heddlert.RanksHeader(), driver.SpacesSource(p.session.Target)}
	case p.hasKernels():
		return []heddlert.File{heddlert.Header(), heddlert.Source()}
	}
	return nil
}

func (u *unit) declarations() []byte {
	return fmt.Appendf(nil, "/* Generated by Heddle: what %s calls in %s. */\n#ifndef %[3]s\n#define %[3]s\n\n%s\n\n#endif\n",
		filepath.Base(u.path), u.kernelSource(), "HEDDLE_"+strings.ToUpper(u.id)+"_KERNELS_H", strings.TrimSpace(u.result.Declarations))
}

// report names the loops that only emit must leave alone, since explain does not.
func (p *project) report(dir string) error {
	var skipped []remark.Remark
	regions := 0
	for _, u := range p.units {
		regions += len(u.result.Regions())
		for _, warning := range u.result.Warnings {
			p.session.Warn(warning)
		}
		for _, r := range u.result.Remarks {
			if strings.Contains(r.Reason, cannotEdit) {
				skipped = append(skipped, r)
			}
		}
	}
	if err := remark.WriteText(p.session.Streams.Err, skipped, remark.NewSources(os.ReadFile)); err != nil {
		return err
	}
	_, err := fmt.Fprintf(p.session.Streams.Out, "regions: %d\nbuild with: make -C %s\n", regions, shellQuote(dir))
	return err
}

// withRequestsAsComments turns the pragmas that only Heddle reads into comments, since compilers may reject them.
func withRequestsAsComments(name string, text []byte) []byte {
	for _, token := range slices.Backward(ctext.Code(name, text)) {
		if driver.IsRequest(token) {
			comment := "/* " + strings.NewReplacer("/*", "", "*/", "").Replace(token.Text) + " */"
			text = slices.Concat(text[:token.Start], []byte(comment), text[token.End():])
		}
	}
	return text
}

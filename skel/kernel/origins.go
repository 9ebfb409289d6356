package kernel

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
)

// Origin is a declaration from which a package's Source was made. Its File is relative to the generated one.
type Origin struct {
	File  string
	Lines int
	Sum   uint32
}

// LinesOf returns those of a file, without the space around each.
func LinesOf(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// Sum returns that of an [Origin].
func Sum(lines []string) uint32 { return crc32.ChecksumIEEE([]byte(strings.Join(lines, "\n"))) }

// Edited returns a file that had lost one of the package's Origins when the program was built, or "".
// It can tell only while the files are where and as they were then.
func (p *Package) Edited() string { return p.edited() }

func (p *Package) findEdited() string {
	program, _ := os.Executable() // Stat then fails too.
	built, err := os.Stat(program)
	if err != nil || !filepath.IsAbs(p.dir) {
		return ""
	}
	for _, origin := range p.Origins {
		path := filepath.Join(p.dir, origin.File)
		if info, err := os.Stat(path); err != nil || info.ModTime().After(built.ModTime()) {
			continue
		}
		if text, err := os.ReadFile(path); err == nil && !origin.isIn(LinesOf(text)) {
			return path
		}
	}
	return ""
}

func (o Origin) isIn(lines []string) bool {
	for first := range max(len(lines)-o.Lines+1, 0) {
		if Sum(lines[first:first+o.Lines]) == o.Sum {
			return true
		}
	}
	return false
}

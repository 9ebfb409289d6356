// Package terminal gives colour and progress to people at a terminal, and plain text to files and pipes.
package terminal

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

func is(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Colour is the parameter of an escape sequence.
type Colour string

// The colours.
const (
	Bold  Colour = "1"
	Red   Colour = "31"
	Green Colour = "32"
)

// Painter returns a function that colours text for w, if that is a terminal and NO_COLOR is not set.
func Painter(w io.Writer) func(Colour, string) string {
	if !is(w) || os.Getenv("NO_COLOR") != "" {
		return func(_ Colour, text string) string { return text }
	}
	return func(colour Colour, text string) string { return "\x1b[" + string(colour) + "m" + text + "\x1b[m" }
}

// Progress shows a few words on a terminal until done is called. The cursor stays before them, so a message takes their place.
func Progress(w io.Writer, format string, args ...any) (done func()) {
	if !is(w) {
		return func() {}
	}
	const eraseLine = "\x1b[K"
	fmt.Fprintf(w, eraseLine+format+"\r", args...)
	return func() { fmt.Fprint(w, eraseLine) }
}

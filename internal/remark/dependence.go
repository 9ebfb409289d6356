package remark

import "fmt"

// Dependence is a pair of accesses to one element, in different iterations of a loop, that must stay in order.
type Dependence struct {
	Array string `json:"array"`
	// Loop names the counter of the loop, if the source has one.
	Loop string `json:"loop,omitempty"`
	// Distance is the number of iterations from From to To, or 0 if that varies or is not known.
	Distance int64  `json:"distance,omitempty"`
	From     Access `json:"from"`
	To       Access `json:"to"`
}

// Access is one end of a dependence.
type Access struct {
	Place
	Kind AccessKind `json:"kind"`
}

// AccessKind says what an access does to the element.
type AccessKind string

// The kinds of access.
const (
	Read  AccessKind = "read"
	Write AccessKind = "write"
)

// Participle is the kind as in "is read".
func (k AccessKind) Participle() string {
	if k == Write {
		return "written"
	}
	return "read"
}

// Earlier says what happened to the element before To touches it.
func (d *Dependence) Earlier() string {
	of := ""
	if d.Loop != "" {
		of = " of " + d.Loop
	}
	switch done := d.From.Kind.Participle(); d.Distance {
	case 0:
		return fmt.Sprintf("%s by an earlier iteration%s", done, of)
	case 1:
		return fmt.Sprintf("%s by the previous iteration%s", done, of)
	default:
		return fmt.Sprintf("%s %d iterations%s earlier", done, d.Distance, of)
	}
}

// mark is a place to point at, with what to say beside it.
type mark struct {
	Place
	label string
}

// marks returns the places that prevented the nest's transformation.
func (r *Remark) marks() []mark {
	switch d := r.Dependence; {
	case d != nil && d.From.Place == d.To.Place:
		return []mark{{d.To.Place, d.Earlier()}}
	case d != nil && d.From.File == d.To.File && d.From.Line == d.To.Line:
		return []mark{{Place: d.From.Place}, {d.To.Place, d.Earlier()}}
	case d != nil:
		return []mark{{d.From.Place, d.From.Kind.Participle() + " here"}, {d.To.Place, d.Earlier()}}
	case r.Cause != nil:
		return []mark{{Place: *r.Cause}}
	}
	return nil
}

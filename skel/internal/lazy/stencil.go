package lazy

import (
	"fmt"
	"unsafe"

	"heddle/internal/device"
	"heddle/skel/kernel"
)

// Border says what a stencil sees beyond the ends. The numbers are those of kernels/pad.h.
type Border uint8

// The borders.
const (
	Zero Border = iota
	Clamp
	Wrap
	Mirror
)

const mostRadius = 1 << 20

// index returns the one of n that stands for i, or -1 for a zero.
func (b Border) index(i, n int) int {
	switch {
	case uint(i) < uint(n):
		return i
	case b == Zero:
		return -1
	case b == Clamp || n == 1:
		return min(max(i, 0), n-1)
	case b == Wrap:
		return (i%n + n) % n
	}
	i = max(i, -i) % (2*n - 2)
	return min(i, 2*n-2-i)
}

// byRows makes a block in pieces that lie in one row, and whose windows either all or never cross a border.
func (s *step) byRows(out unsafe.Pointer, over span) {
	t := s.term
	columns, radius, above := t.op.Columns, t.op.Radius, t.op.Radius
	if t.op.Kind == kernel.Stencil {
		columns, above = t.length, 0
	}
	rows := t.length / columns
	for next := over.first; next < over.end; next += s.Len {
		s.Row = next / columns
		piece := span{next % columns, min(columns, over.end-s.Row*columns)}
		switch {
		case t.whole == nil:
		case s.Row < above || s.Row >= rows-above || piece.first >= columns-radius:
			s.pad(piece, rows, columns, above)
		case piece.first < radius:
			piece.end = min(piece.end, radius)
			s.pad(piece, rows, columns, above)
		default:
			piece.end = min(piece.end, columns-radius)
			s.Operands[0].Data, s.Operands[0].Stride = at(t.whole.elem, t.host, next-above*columns-radius), columns
		}
		s.call(at(t.elem, out, next-over.first), piece)
	}
}

// pad copies the cells of the windows around a piece of a row, with those that the border adds.
func (s *step) pad(piece span, rows, columns, above int) {
	t, elem := s.term, s.term.whole.elem
	first, width := piece.first-t.op.Radius, piece.len()+2*t.op.Radius
	if cells := (2*above + 1) * width; cells > s.paddedLength {
		s.padded, s.paddedLength = elem.make(cells), cells
	}
	for r := range 2*above + 1 {
		row := t.op.Border.index(s.Row-above+r, rows)
		for c, n := 0, 0; c < width; c += n {
			column := t.op.Border.index(first+c, columns)
			if n = 1; column == first+c && column >= 0 {
				n = min(width-c, columns-column)
			}
			if to := at(elem, s.padded, r*width+c); row < 0 || column < 0 {
				elem.clear(to, n)
			} else {
				elem.copy(to, at(elem, t.host, row*columns+column), n)
			}
		}
	}
	s.Operands[0].Data, s.Operands[0].Stride = s.padded, width
}

// window returns the expression for the window around element i. One that lies in the device's shard reads that.
// The others read a padded copy, of which only the edges are filled. A vector counts as one column.
func (l *launch) window(t *term, cell kernel.Type) string {
	columns, radius, beside := t.op.Columns, t.op.Radius, t.op.Radius
	if t.op.Kind == kernel.Stencil {
		columns, beside = 1, 0
	}
	own := l.shard(t.whole, l.span)
	top := own.first/columns - radius
	height, width := (own.end-1)/columns+radius+1-top, columns+2*beside
	padded := l.allocate(height * width * cell.Size)
	halo := padded
	if own.len() < t.length {
		halo = l.halo(t, columns, top, height)
	}
	edge := min(height, 6*radius+4)*width + height*6*beside
	l.startAlone(wordsOf(t.whole.elem), "pad.h", "heddle_pad", min(pieces(edge, mostLanes), mostBlocks), padded, own.buffer, halo,
		device.Number(own.first), device.Number(own.end), device.Number(t.length/columns), device.Number(columns),
		device.Number(radius), device.Number(beside), device.Number(t.op.Border))

	name := l.name("window")
	l.line("const struct heddle_place %s = heddle_locate(i, %s, %s, %s, %s, %s);", name,
		l.number(own.first), l.number(own.end), l.number(columns), l.number(radius), l.number(beside))
	centre := fmt.Sprintf("(%s.inside ? %s : %s) + %[1]s.centre", name, l.array(cell.Name, own.buffer), l.array(cell.Name, padded))
	if t.op.Kind == kernel.Stencil {
		return l.slice(cell, centre+" - "+name+".radius", "2 * "+name+".radius + 1")
	}
	return l.let(cell.View, fmt.Sprintf("{%s, %s.stride, %[2]s.radius}", centre, name))
}

// halo sends the device the first and last rows of its padded copy, of which other devices have some cells.
func (l *launch) halo(t *term, columns, top, height int) *device.Buffer {
	elem, rows, band := t.whole.elem, t.length/columns, t.op.Radius+1
	count := min(height, 2*band)
	source := func(r int) int {
		if r >= band {
			r += height - count
		}
		return t.op.Border.index(top+r, rows)
	}
	halo := elem.make(count * columns)
	for r, n := 0, 0; r < count; r += n {
		if n = 1; source(r) < 0 {
			continue
		}
		for r+n < count && source(r+n) == source(r)+n {
			n++
		}
		if cells, err := t.whole.copyOf(span{source(r) * columns, (source(r) + n) * columns}); l.ok(err) {
			elem.copy(at(elem, halo, r*columns), cells, n*columns)
		}
	}
	return l.upload(bytesAt(elem, halo, count*columns))
}

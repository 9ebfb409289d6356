package syntax

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

// statement is the characters of one, in lower case and without blanks. Each string or Hollerith constant is one quote.
type statement struct {
	// Range leaves out the label, and takes in a directive that belongs to the statement.
	Range
	label   int
	labelAt Range
	text    []byte
	offsets []int32
}

// Directive is a comment that speaks to a tool.
type Directive struct {
	Range
	// Sentinel is "omp" or "ad", and Words are the rest.
	Sentinel string
	Words    []string
}

// FixedMargin is the columns of a fixed-form line that hold its label and its mark of continuation.
const FixedMargin = 6

var (
	directiveLine = regexp.MustCompile(`(?i)^\$(omp|ad\s)(.*)`)
	loopDirective = regexp.MustCompile(`(?i)^gcc\$\s*(ivdep|unroll|vector|novector)`)
)

// scanner joins lines into statements.
type scanner struct {
	*Source
	statements []statement
	directives []Directive
	current    statement
	// quote ends the string that is open, and hollerith counts what is left of such a constant.
	quote     byte
	hollerith int
	// continued is set after a free-form line that ends in an ampersand.
	continued bool
	// directed, if not 0, is where the directives for the next statement start.
	directed int
}

func scan(source *Source) *scanner {
	s := &scanner{Source: source}
	for _, l := range source.lines {
		if source.Form.Fixed {
			s.fixedLine(l)
		} else {
			s.freeLine(l)
		}
	}
	s.finish()
	return s
}

func isBlank(c byte) bool  { return c == ' ' || c == '\t' || c == '\f' || c == '\r' || c == 0 }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

func (s *scanner) skipBlanks(at, end int) int {
	for at < end && isBlank(s.Text[at]) {
		at++
	}
	return at
}

// comment notes the directive, if there is one, behind the character at the given offset.
func (s *scanner) comment(at int, l line) {
	rest := s.Text[at+1 : l.end]
	if len(rest) == 0 || rest[0] != '$' && rest[0]|' ' != 'g' {
		return
	}
	if parts := directiveLine.FindSubmatch(rest); parts != nil {
		sentinel := strings.TrimSpace(strings.ToLower(string(parts[1])))
		s.directives = append(s.directives, Directive{Range{at, l.end}, sentinel, strings.Fields(string(parts[2]))})
	} else if loopDirective.Match(rest) && s.directed == 0 {
		s.directed = l.start
	}
}

func (s *scanner) fixedLine(l line) {
	text, at := s.Text[l.start:l.end], 0
	switch {
	case len(text) == 0:
		return
	case text[0]|' ' == 'd' && s.Form.DebugLines:
		at = 1
	case !bytes.ContainsAny(text[:1], "cCdD*!"):
	case s.Form.OpenMP && len(text) > 2 && text[1] == '$' && len(bytes.Trim(text[2:min(len(text), FixedMargin-1)], " \t0123456789")) == 0:
		at = 2
	default:
		s.comment(l.start, l)
		return
	}
	mark, body := byte(' '), min(len(text), FixedMargin)
	labelEnd := min(len(text), FixedMargin-1)
	if tab := bytes.IndexByte(text[:body], '\t'); tab >= 0 {
		if labelEnd, body = tab, tab+1; body < len(text) && isDigit(text[body]) && text[body] != '0' {
			mark, body = text[body], body+1
		}
	} else if body == FixedMargin {
		mark = text[body-1]
	}
	end, continues := len(text), mark != ' ' && mark != '0'
	if s.Form.Width > 0 {
		end = min(end, body+s.Form.Width-FixedMargin)
	}
	first := s.skipBlanks(l.start+at, l.start+end)
	if first == l.start+end || s.Text[first] == '!' && (!continues || first < l.start+labelEnd) {
		return
	}
	if !continues {
		s.finish()
		s.takeLabel(first, l.start+labelEnd, true)
	}
	s.code(l.start+body, l.start+end)
	// A short line is padded with blanks.
	s.hollerith = max(0, s.hollerith-max(0, s.Form.Width-FixedMargin-(end-body)))
}

// takeLabel reads the digits at an offset, and returns where they end. Only in fixed form may blanks part them.
func (s *scanner) takeLabel(at, end int, spaced bool) int {
	const largestLabel = 99999
	for start := at; at < end && (isDigit(s.Text[at]) || spaced && isBlank(s.Text[at])); at++ {
		if isDigit(s.Text[at]) {
			s.current.label = min(10*s.current.label+int(s.Text[at]-'0'), largestLabel)
			s.current.labelAt = Range{start, at + 1}
		}
	}
	return at
}

func (s *scanner) freeLine(l line) {
	end := l.end
	if s.Form.Width > 0 {
		end = min(end, l.start+s.Form.Width)
	}
	at := s.skipBlanks(l.start, end)
	if rest := s.Text[at:end]; s.Form.OpenMP && len(rest) > 2 && string(rest[:2]) == "!$" && (isBlank(rest[2]) || rest[2] == '&' && s.continued) {
		at = s.skipBlanks(at+2, end)
	}
	switch {
	case at == end:
		return
	case s.Text[at] == '!':
		s.comment(at, l)
		return
	case s.continued && s.Text[at] == '&':
		at++
	}
	s.continued = false
	if s.code(at, end); !s.continued {
		s.finish()
	}
}

// code takes in the part of a line that holds statements.
func (s *scanner) code(at, end int) {
	for ; at < end; at++ {
		c, quoted := s.Text[at], s.quote != 0 || s.hollerith > 0
		switch {
		case c == '&' && !s.Form.Fixed && (!quoted || s.skipBlanks(at+1, end) == end):
			s.continued = true
			return
		case s.hollerith > 0:
			s.hollerith, s.current.End = s.hollerith-1, at+1
		case s.quote != 0:
			if s.current.End = at + 1; c == s.quote {
				s.quote = 0
			}
		case isBlank(c):
		case c == '!':
			return
		case c == ';':
			s.finish()
		case isDigit(c) && len(s.current.text) == 0 && s.current.label == 0:
			at = s.takeLabel(at, end, false) - 1
		case c == '\'' || c == '"':
			// A doubled quote goes on with the same string.
			if s.quote = c; !bytes.HasSuffix(s.current.text, []byte{'\''}) {
				s.put('\'', at)
			}
		case c|' ' == 'h' && s.startHollerith():
		case 'A' <= c && c <= 'Z':
			s.put(c|' ', at)
		default:
			s.put(c, at)
		}
	}
}

func (s *scanner) put(c byte, at int) {
	if len(s.current.text) == 0 {
		if s.current.Start = at; s.directed != 0 && s.current.label == 0 {
			s.current.Start = s.directed
		}
		s.directed = 0
	}
	s.current.text, s.current.offsets, s.current.End = append(s.current.text, c), append(s.current.offsets, int32(at)), at+1
}

// startHollerith reports whether an H here starts such a constant, and if so takes its length out of the statement.
func (s *scanner) startHollerith() bool {
	text := s.current.text
	before := bytes.TrimRight(text, "0123456789")
	if len(before) == len(text) || len(before) == 0 {
		return false
	}
	leaders := "(,/=."
	switch {
	case bytes.HasPrefix(text, []byte("data")):
		leaders += "*"
	case s.current.label != 0 && bytes.HasPrefix(text, []byte("format(")):
		leaders += "x):'"
	}
	if strings.IndexByte(leaders, before[len(before)-1]) < 0 {
		return false
	}
	s.hollerith, _ = strconv.Atoi(string(text[len(before):]))
	s.current.text, s.current.offsets = append(s.current.text[:len(before)], '\''), s.current.offsets[:len(before)+1]
	return true
}

func (s *scanner) finish() {
	if len(s.current.text) > 0 {
		s.statements = append(s.statements, s.current)
	}
	s.current, s.quote, s.hollerith = statement{}, 0, 0
}

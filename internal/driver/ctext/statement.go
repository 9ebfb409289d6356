package ctext

// statementScanner steps over C statements without understanding them, so that
// it works on text whose macros are not expanded. It passes over directives.
type statementScanner struct {
	tokens []Token
	// next is the index just past the last token consumed.
	next int
}

// peek returns the text and index of the next token, or "" at the end.
func (s *statementScanner) peek() (string, int) {
	for i := s.next; i < len(s.tokens); i++ {
		if s.tokens[i].Kind != Directive {
			return s.tokens[i].Text, i
		}
	}
	return "", len(s.tokens)
}

func (s *statementScanner) accept(text string) bool {
	next, i := s.peek()
	if next == text {
		s.next = i + 1
	}
	return next == text
}

// statement consumes one statement, and reports whether there was a whole one.
func (s *statementScanner) statement() bool {
	switch next, _ := s.peek(); {
	case next == "{":
		return s.element()
	case s.accept("for"), s.accept("while"), s.accept("switch"):
		return s.element() && s.statement()
	case s.accept("if"):
		return s.element() && s.statement() && (!s.accept("else") || s.statement())
	case s.accept("do"):
		return s.statement() && s.accept("while") && s.element() && s.accept(";")
	}
	return s.simpleStatement()
}

// simpleStatement consumes up to a semicolon, unless the first word turns out
// to be a label, or a macro that stands for a loop's header.
func (s *statementScanner) simpleStatement() bool {
	if _, i := s.peek(); i < len(s.tokens) && s.tokens[i].Kind == Word {
		s.next = i + 1
		if s.accept(":") {
			return s.statement()
		}
		if next, _ := s.peek(); next == "(" && !s.element() {
			return false
		}
		if next, i := s.peek(); next == "{" || next != "" && s.tokens[i].Kind == Word {
			return s.statement()
		}
	}
	for !s.accept(";") {
		if !s.element() {
			return false
		}
	}
	return true
}

// element consumes one token, or a bracketed group of them.
func (s *statementScanner) element() bool {
	for depth := 0; ; {
		next, i := s.peek()
		if depth += Nesting(next); next == "" || depth < 0 {
			return false
		}
		if s.next = i + 1; depth == 0 {
			return true
		}
	}
}

// Nesting returns 1 for an opening bracket, -1 for a closing one, and otherwise 0.
func Nesting(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// CountStatements returns how many statements the tokens make, or 0 if they are not a run of whole ones.
func CountStatements(tokens []Token) int {
	s := statementScanner{tokens: tokens}
	count := 0
	for ; s.next < len(tokens); count++ {
		if !s.statement() {
			return 0
		}
	}
	return count
}

// LeadingStatements returns the tokens of the first count statements, or nil if there are not as many.
func LeadingStatements(tokens []Token, count int) []Token {
	s := statementScanner{tokens: tokens}
	for range count {
		if !s.statement() {
			return nil
		}
	}
	return tokens[:s.next]
}

// DefinesMain reports whether preprocessed tokens hold a definition of main.
func DefinesMain(tokens []Token) bool {
	for s := (statementScanner{tokens: tokens}); ; {
		if s.accept("main") && s.element() {
			// In an old-style definition the parameters' declarations come next.
			switch next, _ := s.peek(); next {
			case "{", "int", "char", "const", "register":
				return true
			}
		} else if !s.element() {
			return false
		}
	}
}

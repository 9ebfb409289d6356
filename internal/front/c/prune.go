package c

// topLevel is one declaration or function definition at file scope.
type topLevel struct {
	stretch
	// function is the name of the one function that it declares, if that is plain to see.
	function string
	// body is the opening brace of a function's definition, or 0.
	body int
	// irregular is set if it has an initializer, or may be part of a definition whose body was not told apart.
	irregular bool
}

// pruneHeaders drops the declarations of headers, and the functions of system headers,
// that the program never names. They are most of the text, and use most of the extensions.
// With keepsOwn, the user's own headers stay whole.
func (s *source) pruneHeaders(keepsOwn bool) {
	items := s.topLevelItems()
	unnamed := map[string][]int{}
	var work []int
	for i, item := range items {
		names := s.namesThatNeed(item)
		for _, name := range names {
			unnamed[name] = append(unnamed[name], i)
		}
		if len(names) == 0 || keepsOwn && !s.inSystemHeader(item.stretch) {
			work = append(work, i)
		}
	}
	needed := make([]bool, len(items))
	for len(work) > 0 {
		index := pop(&work, 0)
		if needed[index] {
			continue
		}
		needed[index] = true
		s.dropInlineCopy(&items[index])
		for i := items[index].first; i <= items[index].last; i++ {
			if name := s.spelling(i); s.tokens[i].kind == word && unnamed[name] != nil {
				work = append(work, unnamed[name]...)
				delete(unnamed, name)
			}
		}
	}
	end := s.tokens[len(s.tokens)-1]
	kept := s.tokens[:0]
	for i, item := range items {
		if needed[i] {
			kept = append(kept, s.tokens[item.first:item.last+1]...)
		}
	}
	kept = append(kept, end)
	s.tokens = kept
}

func (s *source) topLevelItems() []topLevel {
	var items []topLevel
	for first, end := 0, len(s.tokens)-1; first < end; {
		item := s.topLevelAt(first)
		item.last = min(item.last, end-1)
		if item.body == s.visible(first) {
			// Only an old-style definition has a semicolon before its body, and nothing shows where it starts.
			for i := len(items) - 1; i >= 0 && items[i].body == 0 && s.fileOf(items[i].last) == s.fileOf(item.body); i-- {
				items[i].irregular = true
			}
		}
		items = append(items, item)
		first = item.last + 1
	}
	return items
}

func (s *source) topLevelAt(first int) topLevel {
	item := topLevel{stretch: stretch{first: first}}
	plain := true
	previous := -1
	i := s.visible(first)
	for ; s.tokens[i].kind != endOfText && !s.is(i, ";"); previous, i = i, s.next(s.closer(i)) {
		if s.is(i, "{") && (s.is(previous, "(") && plain || previous < 0) {
			item.body = i
			break
		}
		plain = plain && !s.is(i, "typedef", "{", "=", ",")
		item.function = ""
		if plain && s.is(i, "(") && previous >= 0 && s.tokens[previous].kind == word {
			item.function = s.spelling(previous)
		}
		item.irregular = item.irregular || s.is(i, "=") || s.is(i, "{") && s.tokens[previous].kind != word
	}
	item.last = s.closer(i)
	return item
}

// headOf returns the words before an item's body, with attributes under their plain names.
func (s *source) headOf(item topLevel) attributeSet {
	var head attributeSet
	for i := item.first; i < item.body; i++ {
		head = append(head, s.attributeName(i))
	}
	return head
}

// namesThatNeed returns the names that the item declares, if it matters only to code that uses one of them.
func (s *source) namesThatNeed(item topLevel) []string {
	if item.function != "" && s.inSystemHeader(item.stretch) {
		if head := s.headOf(item); item.body == 0 || head.has("static", "inline") && !head.keepAlive() {
			return []string{item.function}
		}
	}
	if item.body != 0 || item.irregular || s.fileOf(item.last) == s.origins[0].file || s.actsUnnamed(item) {
		return nil
	}
	return s.declaredNames(item.stretch)
}

// actsUnnamed reports whether a declaration has a directive, or an attribute through which it may reach another symbol.
func (s *source) actsUnnamed(item topLevel) bool {
	for i := item.first; i <= item.last; i++ {
		if t := &s.tokens[i]; t.kind == pragmaStart || t.namesAttribute && (attributeSet{s.attributeName(i)}).namesSymbol() {
			return true
		}
	}
	return false
}

// dropInlineCopy turns a header's inline copy of a library function into a
// prototype, so that a call of atoi or printf looks the same at every -O level.
func (s *source) dropInlineCopy(item *topLevel) {
	if item.body == 0 || !s.inSystemHeader(item.stretch) {
		return
	}
	if head := s.headOf(*item); head.has("extern") && head.has("gnu_inline") {
		s.tokens[item.body].kind, s.tokens[item.body].group = terminator, 0
		item.last = item.body
	}
}

package c

// topLevel is one declaration or function definition at file scope.
type topLevel struct {
	stretch
	// function is the name of the one function that it declares, if that is plain to see.
	function string
	// body is the opening brace of a function's definition, or 0.
	body int
}

// pruneSystemHeaders drops the functions of system headers that the program
// never names. They are most of the text, and use most of the extensions.
func (s *source) pruneSystemHeaders() {
	items := s.topLevelItems()
	unnamed := map[string][]int{}
	var work []int
	for i, item := range items {
		if s.isOptional(item) {
			unnamed[item.function] = append(unnamed[item.function], i)
		} else {
			work = append(work, i)
		}
	}
	needed := make([]bool, len(items))
	for len(work) > 0 {
		index := pop(&work, 0)
		needed[index] = true
		s.dropInlineCopy(&items[index])
		for i := items[index].first; i <= items[index].last; i++ {
			name := s.spelling(i)
			if s.tokens[i].kind == word && unnamed[name] != nil {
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
		items = append(items, item)
		first = item.last + 1
	}
	return items
}

func (s *source) topLevelAt(first int) topLevel {
	item := topLevel{stretch: stretch{first: first}}
	plain := true
	previous := ""
	i := s.visible(first)
	for ; s.tokens[i].kind != endOfText && !s.is(i, ";"); i = s.next(s.closer(i)) {
		text := s.spelling(i)
		if text == "{" && (previous == "(" && plain || previous == "") {
			item.body = i
			break
		}
		plain = plain && text != "typedef" && text != "{" && text != "=" && text != ","
		item.function = ""
		if plain && text == "(" && previous != "" && isWordByte(previous[0]) {
			item.function = previous
		}
		previous = text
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

// isOptional reports whether the item matters only to code that names it.
func (s *source) isOptional(item topLevel) bool {
	if item.function == "" || !s.inSystemHeader(item.stretch) {
		return false
	}
	head := s.headOf(item)
	return item.body == 0 || head.has("static", "inline") && !head.keepAlive()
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

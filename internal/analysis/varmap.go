package analysis

import "heddle/internal/ir"

// numbering gives variables small numbers, in order of first appearance.
type numbering struct {
	symbols []*ir.Symbol
	numbers map[*ir.Symbol]int
}

func (n *numbering) number(sym *ir.Symbol) int {
	number, ok := n.numbers[sym]
	if !ok {
		if n.numbers == nil {
			n.numbers = map[*ir.Symbol]int{}
		}
		number = len(n.symbols)
		n.numbers[sym] = number
		n.symbols = append(n.symbols, sym)
	}
	return number
}

// varMap is an immutable map from the numbers of variables to V, in which nil
// maps everything to zero. Versions share structure, so that a state at every
// point of a long function costs far less than points times variables.
type varMap[V comparable] struct {
	value V
	// Key 0 is here, and key k is key (k-1)/2 of children[(k-1)%2].
	children [2]*varMap[V]
}

func (m *varMap[V]) root() varMap[V] {
	if m == nil {
		return varMap[V]{}
	}
	return *m
}

// replaced returns a map with the given root, which is m itself if nothing differs.
func (m *varMap[V]) replaced(root varMap[V]) *varMap[V] {
	switch root {
	case m.root():
		return m
	case varMap[V]{}:
		return nil
	}
	return &varMap[V]{root.value, root.children}
}

func (m *varMap[V]) get(key int) V {
	for ; m != nil && key > 0; key = (key - 1) / 2 {
		m = m.children[(key-1)%2]
	}
	return m.root().value
}

func (m *varMap[V]) with(key int, value V) *varMap[V] {
	// Most updates change nothing, and a lookup is far cheaper than rebuilding the path.
	if m.get(key) == value {
		return m
	}
	return m.rebuilt(key, value)
}

func (m *varMap[V]) rebuilt(key int, value V) *varMap[V] {
	root := m.root()
	if key == 0 {
		root.value = value
	} else {
		side := (key - 1) % 2
		root.children[side] = root.children[side].rebuilt((key-1)/2, value)
	}
	return m.replaced(root)
}

// merge combines two maps key by key; combine(v, v) must be v. It returns m itself if nothing changes.
func (m *varMap[V]) merge(other *varMap[V], combine func(V, V) V) *varMap[V] {
	if m == other {
		return m
	}
	root, otherRoot := m.root(), other.root()
	root.value = combine(root.value, otherRoot.value)
	for side, child := range root.children {
		root.children[side] = child.merge(otherRoot.children[side], combine)
	}
	if root == otherRoot && root != m.root() {
		return other
	}
	return m.replaced(root)
}

// varSet is an immutable set of the numbers of variables.
type varSet = *varMap[bool]

func union(a, b varSet) varSet {
	if a == nil {
		return b
	}
	return a.merge(b, func(x, y bool) bool { return x || y })
}

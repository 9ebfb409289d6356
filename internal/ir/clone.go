package ir

import "slices"

// Clone returns a deep copy of s. Expressions and symbols are shared.
func Clone[S Stmt](s S) S {
	copied, _ := cloneStmt(s).(S)
	return copied
}

func shallow[T Block | Declare | Assign | If | For | Loop | Switch | Case | Break | Continue |
	Label | Goto | Return | Call | Opaque | Parallel | Comment](s *T) *T {
	copied := *s
	return &copied
}

func cloneStmt(s Stmt) Stmt {
	switch s := s.(type) {
	case *Block:
		c := shallow(s)
		c.Stmts = make([]Stmt, len(s.Stmts))
		for i, child := range s.Stmts {
			c.Stmts[i] = cloneStmt(child)
		}
		return c
	case *If:
		return &If{s.Node, s.Cond, Clone(s.Then), Clone(s.Else)}
	case *For:
		c := shallow(s)
		c.Body = Clone(s.Body)
		return c
	case *Loop:
		return &Loop{s.Node, Clone(s.Init), Clone(s.Head), Clone(s.Body), Clone(s.Post), s.Cond, s.TestLast, s.Sharing}
	case *Switch:
		return &Switch{s.Node, s.On, Clone(s.Body)}
	case *Parallel:
		return &Parallel{s.Node, s.Threads, Clone(s.Body), s.Least, s.Greatest}
	case *Call:
		c := shallow(s)
		c.Args = slices.Clone(s.Args)
		return c
	case *Opaque:
		return &Opaque{s.Node, s.What, slices.Clone(s.Mentions), s.Unordered, s.Unless, s.Allocates}
	case *Declare:
		return shallow(s)
	case *Assign:
		return shallow(s)
	case *Case:
		return shallow(s)
	case *Break:
		return shallow(s)
	case *Continue:
		return shallow(s)
	case *Label:
		return shallow(s)
	case *Goto:
		return shallow(s)
	case *Return:
		return shallow(s)
	case *Comment:
		return shallow(s)
	}
	return nil
}

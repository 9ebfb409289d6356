package syntax

func values(args []Arg) []Expr {
	exprs := make([]Expr, len(args))
	for i, arg := range args {
		exprs[i] = arg.Value
	}
	return exprs
}

func operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Apply:
		return append(values(e.Args), e.Base)
	case *Component:
		return []Expr{e.Base}
	case *Triplet:
		return []Expr{e.Lower, e.Upper, e.Step}
	case *Operation:
		return []Expr{e.X, e.Y}
	case *Group:
		parts := values(e.Items)
		for _, item := range e.Items {
			// This is the counter of an implied DO.
			if item.Keyword != "" {
				parts = append(parts, &Name{e.Range, item.Keyword})
			}
		}
		return parts
	case *Constructor:
		return values(e.Items)
	}
	return nil
}

// Visit calls f on each of exprs that is not nil, and on all that is in them.
func Visit(f func(Expr), exprs ...Expr) {
	for _, e := range exprs {
		if e != nil {
			f(e)
			Visit(f, operands(e)...)
		}
	}
}

// Exprs returns the expressions of an executable statement, without those of its bodies. Some may be nil.
func Exprs(s Stmt) []Expr {
	switch s := s.(type) {
	case *Assign:
		return []Expr{s.Place, s.Value}
	case *Call:
		return append(values(s.Args), s.Callee)
	case *If:
		return []Expr{s.Cond}
	case *Do:
		exprs := []Expr{s.While}
		for _, c := range s.Counters {
			exprs = append(exprs, c.Name, &c.Triplet)
		}
		return exprs
	case *Select:
		return []Expr{s.On}
	case *Block:
		return values(s.Associations)
	case *Goto:
		return []Expr{s.On}
	case *Return:
		return []Expr{s.Choice}
	case *Action:
		return values(s.Args)
	}
	return nil
}

// Walk calls f on each statement at any depth, outer ones first.
func Walk(f func(Stmt), stmts ...Stmt) {
	for _, s := range stmts {
		f(s)
		switch s := s.(type) {
		case *If:
			Walk(f, s.Then.Stmts...)
			Walk(f, s.Else.Stmts...)
		case *Do:
			Walk(f, s.Body.Stmts...)
		case *Block:
			Walk(f, s.Body.Stmts...)
		case *Select:
			for _, c := range s.Cases {
				Walk(f, c.Body.Stmts...)
			}
		}
	}
}

// Root returns the name that a designator starts with, or nil.
func Root(e Expr) *Name {
	switch e := e.(type) {
	case *Name:
		return e
	case *Apply:
		return Root(e.Base)
	case *Component:
		return Root(e.Base)
	}
	return nil
}

// Targets returns the labels that s may jump to.
func Targets(s Stmt) (labels []int) {
	switch s := s.(type) {
	case *Goto:
		return s.Labels
	case *Action:
		return s.Labels
	case *Call:
		for _, arg := range s.Args {
			if exit, ok := arg.Value.(*Exit); ok {
				labels = append(labels, exit.Label)
			}
		}
	}
	return labels
}

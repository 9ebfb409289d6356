// Package adgenerator writes random C functions to differentiate, and a driver that checks their derivatives.
//
// The functions come from the rules in the grammar folder, whose notation grammar.go describes.
// For n from 1 to MAX_N they terminate, have no undefined behavior, and are smooth almost everywhere.
package adgenerator

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed c/prelude.h
var prelude string

//go:embed c/driver.c
var driver string

// A Head is a function to differentiate, with the helpers and data that only it uses.
type Head struct {
	Name     string
	hasFloat bool
	source   string
}

// A Program is a list of independent heads. Any part of it is a program too, and the driver gives
// the heads that it keeps the same inputs.
type Program []Head

// Generate returns the same program for the same seed. More heads leave the first ones as they are.
func Generate(seed uint64, heads int) Program {
	rules := readGrammar()
	program := make(Program, heads)
	for number := range program {
		e := &expander{rules: rules, random: rand.New(rand.NewPCG(seed, uint64(number))), head: fmt.Sprint("f", number)}
		hasFloat := e.random.IntN(12) == 0
		if hasFloat {
			e.declare("float", "float")
		}
		e.declare("name", e.head)
		function := e.rule("head", names{})
		program[number] = Head{e.head, hasFloat, layOut(e.fileScope + function)}
	}
	return program
}

// Source returns the heads as one C file, which needs only libm.
func (p Program) Source() string {
	text := prelude
	for _, h := range p {
		text += fmt.Sprintf("\n/* %s */\n%s", h.Name, h.source)
	}
	return text
}

// HeadOption returns the argument of --head.
func (p Program) HeadOption() string {
	var heads []string
	for _, h := range p {
		heads = append(heads, fmt.Sprintf("%s(%[1]s s y)/(x s a)", h.Name))
	}
	return strings.Join(heads, " ")
}

// Driver returns the C file with main. Its top comment says how to build it.
func (p Program) Driver() string {
	table := "#define HEADS(X)"
	for _, h := range p {
		table += fmt.Sprintf(" X(%s, %t)", h.Name, h.hasFloat)
	}
	return table + "\n\n" + driver
}

// A Verdict is what the driver says of a head that passed.
type Verdict string

// These are all the verdicts.
const (
	// Confirmed means that finite differences gave the same nonzero derivative at most points.
	Confirmed Verdict = "confirmed"
	// Disputed means that they settled on another derivative at some points, too few to fail.
	Disputed Verdict = "disputed"
	// Unconfirmed means that they were mostly zero or did not settle.
	Unconfirmed Verdict = "unconfirmed"
)

// Verdict finds the head in the driver's output. A head that failed or did not finish has none.
func (h Head) Verdict(output string) (verdict Verdict, passed bool) {
	for line := range strings.Lines(output) {
		if rest, found := strings.CutPrefix(line, h.Name+" "); found {
			return Verdict(strings.TrimSpace(rest)), true
		}
	}
	return "", false
}

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/docker/go-units"

	"heddle/internal/ad"
	"heddle/internal/driver"
	"heddle/internal/driver/gccargs"
)

type adCommand struct {
	sourceArgs
	Mode     string   `required:"" enum:"tangent,forward,adjoint,reverse" placeholder:"MODE" help:"tangent (or forward) writes f_d, and adjoint (or reverse) f_b."`
	Head     []string `required:"" sep:"none" placeholder:"'f(y)/(x)'" help:"Functions, each with its outputs and inputs. A function's own name stands for its value."`
	Output   string   `short:"o" required:"" placeholder:"FILE" help:"The file to write."`
	Vector   bool     `help:"Many directions at once: f_dv or f_bv, whose last argument is their number."`
	Memory   string   `placeholder:"SIZE" help:"What an adjoint may keep of its time loops, such as 500M. The default is 64M."`
	Rule     []string `placeholder:"FUNCTION" help:"Use the derivative that the files declare for this function, and not its source."`
	Validity bool     `help:"Make a tangent report how far its input may move before a branch changes."`
	Test     string   `placeholder:"FILE" help:"Also write a program that checks finite differences and the dot product."`
	HTML     string   `placeholder:"FILE" help:"Also write a page with the original beside the derivative."`
}

func (adCommand) Help() string {
	return `Examples:

	heddle ad --mode=adjoint --head 'cost(y)/(x)' -o cost_b.c cost.c
	heddle ad --mode=tangent --head 'energy(energy)/(q, p.mass)' -o energy_d.c --test check.c energy.c -- -Iinclude`
}

func (c adCommand) Run(ctx context.Context, session *driver.Session, line gccargs.Line) (err error) {
	request := ad.Request{Adjoint: c.Mode == "adjoint" || c.Mode == "reverse", Vector: c.Vector, Rules: c.Rule, Validity: c.Validity}
	if request.Heads, err = ad.ParseHeads(strings.Join(c.Head, " ")); err != nil {
		return err
	}
	if c.Validity && (request.Adjoint || c.Vector) {
		return errors.New("--validity needs one direction, and --mode=tangent")
	}
	if c.Memory != "" {
		if request.Budget, err = units.RAMInBytes(c.Memory); err != nil || request.Budget <= 0 || request.Budget == math.MaxInt64 {
			return fmt.Errorf("--memory is %q, which is not a size such as 500M or 2G", c.Memory)
		}
	}
	return session.Derive(ctx, line, driver.Derivation{Request: request, Output: c.Output, Test: c.Test, Page: c.HTML})
}

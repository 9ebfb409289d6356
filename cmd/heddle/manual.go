package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"
)

// manualCommand prints the manual page, from the same words as --help.
type manualCommand struct{}

func (manualCommand) Run(context *kong.Context) error {
	var page strings.Builder
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`).Replace
	say := func(request, text string) { fmt.Fprintf(&page, "%s\\&%s\n", request, escape(text)) }
	say(".TH HEDDLE 1\n.ad l\n.nh\n.SH NAME\n", "heddle, heddle-cc, heddle-fc - run the loops of unmodified C and Fortran in parallel")
	say(".SH SYNOPSIS\n.B ", "heddle COMMAND [OPTION]... [FILE]... [-- FLAG...]")
	say(".SH DESCRIPTION\n", context.Model.Help)
	page.WriteString(".SH COMMANDS\n")
	for _, command := range context.Model.Leaves(true) {
		fmt.Fprintf(&page, ".SS \"heddle %s\"\n", escape(command.Summary()))
		say("", command.Help)
		for _, argument := range command.Positional {
			say(".TP\n.I ", argument.Name)
			say("", argument.Help)
		}
		for _, flag := range command.Flags {
			say(".TP\n.B ", strings.ReplaceAll(flag.String(), `"`, ""))
			say("", flag.Help)
		}
		prose, examples := command.Detail, ""
		if at := regexp.MustCompile(`Examples?:\n\n`).FindStringIndex(prose); at != nil {
			prose, examples = prose[:at[0]], prose[at[1]:]
		}
		say(".PP\n", strings.TrimSpace(prose))
		say(".PP\n", "For example:")
		for example := range strings.SplitSeq(examples, "\n") {
			say(".IP \"\" 4\n.B ", strings.TrimSpace(example))
		}
	}
	say(".SH EXIT STATUS\n", "That of cc and fc is the host compiler's. The other commands end with 0 unless they fail.")
	say(".SH ENVIRONMENT\n", "HEDDLE_CC and HEDDLE_FC name the host compilers. Built programs obey OMP_NUM_THREADS, and under HEDDLE_STATS=1 they report on their regions.")
	say(".SH SEE ALSO\n", "The folder share/doc/heddle of the installation has the whole manual. Its docs/commands.md lists the other variables.")
	_, err := fmt.Print(page.String())
	return err
}

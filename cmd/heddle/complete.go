package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"heddle/internal/annotate"
	"heddle/internal/compile"
)

// completeCommand prints what the last of the words after -- could become, for the scripts in packaging. With no answer, they offer files.
type completeCommand struct{}

func (completeCommand) Run(context *kong.Context, words givenArgs) error {
	if len(words) == 0 || slices.Contains(words[:len(words)-1], "--") {
		return nil
	}
	var answer strings.Builder
	last := words[len(words)-1]
	for _, command := range context.Model.Leaves(true) {
		var choices []string
		switch {
		case len(words) == 1:
			choices = []string{command.Name}
		case command.Name != words[0]:
		case strings.HasPrefix(last, "--"):
			choices = optionsOf(command, strings.Contains(last, "="))
		default:
			for _, flag := range command.Flags {
				if words[len(words)-2] == "--"+flag.Name {
					choices = valuesOf(flag)
				}
			}
		}
		for _, choice := range choices {
			if strings.HasPrefix(choice, last) {
				fmt.Fprintln(&answer, choice)
			}
		}
	}
	_, err := fmt.Print(answer.String())
	return err
}

// optionsOf returns a command's flags, or else those that have few values with each of them.
func optionsOf(command *kong.Node, withValues bool) []string {
	options := []string{"--help"}
	for _, flag := range command.Flags {
		option := "--" + flag.Name
		if !flag.IsBool() {
			option += "="
		}
		if !withValues {
			options = append(options, option)
		} else {
			for _, value := range valuesOf(flag) {
				options = append(options, option+value)
			}
		}
	}
	return options
}

func valuesOf(flag *kong.Flag) []string {
	switch flag.Target.Interface().(type) {
	case compile.Target:
		return spelled(compile.Targets())
	case annotate.Style:
		return spelled(annotate.Styles())
	}
	return strings.FieldsFunc(flag.Enum, func(r rune) bool { return r == ',' })
}

func spelled[T ~string](values []T) (words []string) {
	for _, value := range values {
		words = append(words, string(value))
	}
	return words
}

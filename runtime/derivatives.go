package runtime

import (
	"embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed ad/*.c
var derivativeParts embed.FS

// DerivativeSupport returns the fixed C that declares the given names, that which defines them and all that they need, and the headers for it.
func DerivativeSupport(wanted []string) (declarations, text string, headers []string) {
	var items []string
	for _, part := range []string{"memory", "overlap", "checkpoints", "functions", "test"} {
		text, err := derivativeParts.ReadFile("ad/" + part + ".c")
		if err != nil {
			panic(err)
		}
		items = append(items, strings.Split(strings.TrimSpace(string(text)), "\n\n")...)
	}
	// Each item defines one name, and uses only earlier ones.
	defined := regexp.MustCompile(`(?m)^(?:struct (heddle_\w+) \{|static .*?\b(heddle_\w+)[(\[])`)
	used := regexp.MustCompile(`\bheddle_\w+`)
	prototype := regexp.MustCompile(`(?m)^static [^{]*\)`)
	names := wanted
	for _, item := range slices.Backward(items) {
		match := defined.FindStringSubmatch(item)
		if slices.Contains(names, match[1]+match[2]) {
			text, names = item+"\n\n"+text, append(slices.Clip(names), used.FindAllString(item, -1)...)
		}
		if slices.Contains(wanted, match[2]) {
			declarations = prototype.FindString(item) + ";\n" + declarations
		}
	}
	if text != "" {
		tags := regexp.MustCompile(`struct heddle_\w+`).FindAllString(declarations, -1)
		declarations = "/* These are defined at the end. */\n" + strings.Join(append(slices.Compact(slices.Sorted(slices.Values(tags))), declarations), ";\n") + "\n"
		text = "/* What follows is the same in all of Heddle's derivatives. */\n\n" + text
	}
	for header, sign := range map[string]string{
		"stdatomic.h": `atomic_`, "stdint.h": `uint\w+_t`, "stdio.h": `printf\(`, "stdlib.h": `abort\(|size_t`, "string.h": `memset\(`,
	} {
		if regexp.MustCompile(sign).MatchString(text) {
			headers = append(headers, header)
		}
	}
	return declarations, text, headers
}

// StandaloneSupport returns what goes before the text of [DerivativeSupport] in place of its headers, once it is preprocessed.
func StandaloneSupport() string {
	text, err := derivativeParts.ReadFile("ad/standalone.c")
	if err != nil {
		panic(err)
	}
	return string(text)
}

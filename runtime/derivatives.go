package runtime

import (
	"embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed ad/*.c
var derivativeParts embed.FS

// DerivativeSupport returns the fixed C that defines the given names and all that they need, and the headers for it.
func DerivativeSupport(names []string) (text string, headers []string) {
	var items []string
	for _, part := range []string{"memory", "checkpoints", "functions", "test"} {
		text, err := derivativeParts.ReadFile("ad/" + part + ".c")
		if err != nil {
			panic(err)
		}
		items = append(items, strings.Split(strings.TrimSpace(string(text)), "\n\n")...)
	}
	// Each item defines one name, and uses only earlier ones.
	defined := regexp.MustCompile(`(?m)^(?:struct (heddle_\w+) \{|static .*?\b(heddle_\w+)[(\[])`)
	used := regexp.MustCompile(`\bheddle_\w+`)
	for _, item := range slices.Backward(items) {
		if match := defined.FindStringSubmatch(item); slices.Contains(names, match[1]+match[2]) {
			text, names = item+"\n\n"+text, append(slices.Clip(names), used.FindAllString(item, -1)...)
		}
	}
	for header, sign := range map[string]string{
		"stdatomic.h": `atomic_`, "stdint.h": `uintptr_t`, "stdio.h": `printf\(`, "stdlib.h": `abort\(|size_t`, "string.h": `memset\(`,
	} {
		if regexp.MustCompile(sign).MatchString(text) {
			headers = append(headers, header)
		}
	}
	return text, headers
}

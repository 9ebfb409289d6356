package gccargs

import (
	"os"
	"strings"
)

// maxResponseFiles is gcc's own bound, which stops a file that names itself.
const maxResponseFiles = 2000

// expandResponseFiles replaces each @file by the words in it. As in gcc, one that cannot be read stays a word.
func expandResponseFiles(words []string) []string {
	var expanded []string
	budget := maxResponseFiles
	var expand func([]string)
	expand = func(words []string) {
		for _, word := range words {
			if text, ok := readResponseFile(word); ok && budget > 0 {
				budget--
				expand(Split(text))
			} else {
				expanded = append(expanded, word)
			}
		}
	}
	expand(words)
	return expanded
}

func readResponseFile(word string) (string, bool) {
	path, ok := strings.CutPrefix(word, "@")
	if !ok {
		return "", false
	}
	// Reading a pipe would leave nothing for the host compiler.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	text, err := os.ReadFile(path)
	return string(text), err == nil
}

// Split breaks text into words as gcc does for a response file: at white
// space, except within quotes or after a backslash.
func Split(text string) []string {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\n\r\v\f", c) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

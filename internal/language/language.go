// Package language lists the languages that a bot can start in.
package language

import (
	"slices"
	"strings"
)

// A Language is one that a game may bring a starter for.
type Language struct {
	// Name is that of its folder among a game's starters.
	Name string
	// Main is the file of a starter that holds the bot.
	Main    string
	aliases []string
}

// All has the languages, the easiest first.
var All = []Language{
	{"python", "bot.py", []string{"py", "python3"}},
	{"javascript", "bot.js", []string{"js"}},
	{"typescript", "bot.ts", []string{"ts"}},
	{"c", "bot.c", nil},
	{"cpp", "bot.cpp", []string{"c++", "cxx"}},
	{"rust", "src/main.rs", []string{"rs"}},
	{"go", "main.go", []string{"golang"}},
}

// Find takes a language's name as people type it.
func Find(word string) (Language, bool) {
	word = strings.ToLower(strings.TrimSpace(word))
	for _, l := range All {
		if l.Name == word || slices.Contains(l.aliases, word) {
			return l, true
		}
	}
	return Language{}, false
}

// Names lists the languages for a message.
func Names() string {
	names := make([]string, len(All))
	for i, l := range All {
		names[i] = l.Name
	}
	return strings.Join(names, ", ")
}

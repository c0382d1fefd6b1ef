package main

import (
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A mention is a name or a piece of text in code.
type mention struct {
	line int
	text string
	// quoted is true of text, which alone can be a key in JSON.
	quoted bool
}

var scanners = map[string]func(source []byte) []mention{
	".go": scanGo, ".js": scanLines, ".mjs": scanLines, ".html": scanLines, ".sql": scanLines, ".py": scanLines, ".rs": scanLines,
}

// scanGo passes over comments and the value of a field named Example.
func scanGo(source []byte) (mentions []mention) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, source, nil, 0)
	inExample, previous := false, ""
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		switch {
		case (kind == token.COLON || kind == token.ASSIGN) && previous == "Example":
			inExample = true
		case kind == token.COMMA || kind == token.RBRACE || kind == token.SEMICOLON:
			inExample = false
		case kind == token.IDENT:
			mentions = append(mentions, mention{file.Line(pos), text, false})
		case kind == token.STRING && !inExample:
			plain, _ := strconv.Unquote(text)
			mentions = append(mentions, mention{file.Line(pos), `"` + plain + `"`, true})
		}
		previous = text
	}
	return mentions
}

var commentLine = regexp.MustCompile(`^\s*(//|/?\*|--|#|<!--)`)

func scanLines(source []byte) (mentions []mention) {
	for i, line := range strings.Split(string(source), "\n") {
		if !commentLine.MatchString(line) {
			mentions = append(mentions, mention{i + 1, line, true})
		}
	}
	return mentions
}

type words struct {
	slugs []string
	// fields maps each field of a view to a game that has it.
	fields map[string]string
}

var (
	// wordPattern also parts the words of a name such as playAnts.
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// keyPattern finds a field as JSON, a struct tag, a path or a script has it.
	keyPattern = regexp.MustCompile(`["']([a-z_]+)(?:["']|[.,][a-z])|\bview\??\.([a-z_]+)`)
)

// find returns the first word of a game's in a mention, and what it is.
func (w *words) find(m mention) (word, what string) {
	for _, word := range wordPattern.FindAllString(m.text, -1) {
		if word = strings.ToLower(word); slices.Contains(w.slugs, word) {
			return word, "a game"
		}
	}
	if !m.quoted {
		return "", ""
	}
	for _, match := range keyPattern.FindAllStringSubmatch(m.text, -1) {
		if field := match[1] + match[2]; w.fields[field] != "" {
			return field, "a field of the views of " + w.fields[field]
		}
	}
	return "", ""
}

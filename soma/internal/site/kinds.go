package site

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/soma/client"
)

// kindsOf lists the kinds that a season takes. Scripts come first, as the quickest way to start.
func kindsOf(season client.Season) []string {
	taken := lo.Filter(entry.Kinds(), func(kind string, _ int) bool { return slices.Contains(season.Rules.Entries.Kinds, kind) })
	scripts, others := lo.FilterReject(taken, func(kind string, _ int) bool { return entry.IsScript(kind) })
	return append(scripts, others...)
}

// kindWord names a kind inside a sentence, where only a language keeps its capital.
func kindWord(kind string) string {
	if entry.IsScript(kind) {
		return entry.Title(kind)
	}
	return kind
}

// A start is the way from nothing to an entry of one kind.
type start struct {
	Kind string
	// Command has the lines that make the entry and send it.
	Command string
	// Chapter is the page of the manual.
	Chapter string
}

func startsOf(season client.Season, server string) []start {
	return lo.Map(kindsOf(season), func(kind string, _ int) start {
		// Each kind has a folder of its own, so that a reader can try them all in one place.
		built, chapter := "my-"+kind+"-bot", kind+"-bots"
		build := "rung new bot " + built + " --lang " + kind + " --game " + season.Game
		switch kind {
		case entry.KindModel:
			build, built, chapter = "rung new model my-model --game "+season.Game, "my-model", "models"
		case entry.KindProgram:
			build, built, chapter = "rung new bot my-cpp-bot --lang cpp --game "+season.Game+"\nrung pack my-cpp-bot --out my-cpp-bot.wasm", "my-cpp-bot.wasm", "programs"
		}
		return start{kind, fmt.Sprintf("%s\nrung login %s\nrung submit %s --season %s", build, server, built, season.ID()), chapter}
	})
}

// sieve is what files.js needs to leave litter out of a folder.
func sieve() (string, error) {
	text, err := json.Marshal(entry.NewSieve())
	return string(text), err
}

// hasLines reports whether a refusal's detail is laid out in lines, as a traceback is.
func hasLines(detail string) bool { return strings.Contains(detail, "\n") }

package site

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/soma/client"
)

// An auditLine is a line of the audit log as it is shown.
type auditLine struct {
	client.AuditLine
	Target phrase
	Facts  []fact
}

// A fact is one value of a line's detail, or one change.
type fact struct {
	// Of is whose value it is, in an act that changed several accounts.
	Of       []phrase
	Field    string
	Changed  bool
	From, To []phrase
}

// A phrase is a value in words, with the page of what it names, if there is one.
type phrase struct{ Text, Path string }

// pagesOfKinds holds the folder of each kind of thing whose page is found by its id.
var pagesOfKinds = map[string]string{"version": "versions", "model": "entries", "match": "matches"}

// readAuditLine puts a line's whole detail in words.
func readAuditLine(line client.AuditLine) auditLine {
	shown := auditLine{AuditLine: line, Target: phraseOf(line, line.Subject)}
	fields := auditlog.Fields(line.Detail)
	if changes, ok := fields["changes"].([]any); ok {
		delete(fields, "changes")
		for _, item := range changes {
			change, _ := item.(map[string]any) // A [auditlog.Change].
			shown.Facts = append(shown.Facts, fact{
				Of: phrases(line, change["of"]), Field: fmt.Sprint(change["field"]), Changed: true,
				From: phrases(line, change["from"]), To: phrases(line, change["to"]),
			})
		}
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		shown.Facts = append(shown.Facts, fact{Field: field, To: phrases(line, fields[field])})
	}
	return shown
}

// phrases gives one phrase for each item of a list, and none for null.
func phrases(line client.AuditLine, value any) (all []phrase) {
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return []phrase{phraseOf(line, value)}
	case bool:
		return []phrase{{Text: map[bool]string{true: "yes", false: "no"}[value]}}
	case []any:
		for _, item := range value {
			all = append(all, phrases(line, item)...)
		}
		return all
	}
	text, _ := json.Marshal(value) // It was just read from JSON.
	return []phrase{{Text: string(text)}}
}

func phraseOf(line client.AuditLine, text string) phrase {
	named, isID := line.Names[text]
	if !isID {
		return phrase{Text: text}
	}
	if folder := pagesOfKinds[named.Kind]; folder != "" {
		return phrase{named.Name, pagetext.Path(folder, text)}
	}
	return phrase{Text: named.Name}
}

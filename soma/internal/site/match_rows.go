package site

import (
	"slices"
	"strings"

	"github.com/rung-ladder/rung/soma/client"
)

// namedInRow is how many of a match's best players its row names.
const namedInRow = 4

// A matchRow is who a list names of one match.
type matchRow struct {
	Players []rowPlayer
	// Others counts those left out.
	Others int
}

type rowPlayer struct {
	client.Player
	// Subject marks one whom the list is about, who is named whatever their place.
	Subject bool
	// Twin marks one whose entry has another version in the match.
	Twin bool
}

// rowOf picks the players to name. Subject is an entry's id, a version's id or
// an owner's handle; if it is empty the list is about the caller.
func rowOf(match client.Match, subject string) (row matchRow) {
	for i, p := range byRank(match.Players) {
		isSubject := p.ModelID == subject || p.VersionID == subject || strings.EqualFold(p.Owner, subject) || subject == "" && p.Mine
		if i >= namedInRow && !isSubject {
			row.Others++
			continue
		}
		twin := slices.ContainsFunc(match.Players, func(q client.Player) bool { return q.ModelID == p.ModelID && q.VersionID != p.VersionID })
		row.Players = append(row.Players, rowPlayer{p, isSubject, twin})
	}
	return row
}

package account

import (
	"encoding/hex"
	"strings"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/classlist"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// A listRow is one person of a class list, on their way into a season.
type listRow struct {
	classlist.Person
	// handle is the one that the row asks for, which may be taken or reserved.
	handle string
	// handleIsContested means that another row asks for it too.
	handleIsContested bool
	loginHash         string
	// was is the participant whom the row describes, if the season has them.
	was *db.ClassListRow

	user db.User
	link string
}

func newRow(person classlist.Person) *listRow {
	row := &listRow{Person: person}
	login, _, _ := strings.Cut(person.Login, "@")
	login = login[strings.LastIndex(login, `\`)+1:] // As in CAMPUS\ann.
	switch {
	case len(login) <= maxHandle && handlePattern.MatchString(login):
		row.handle = login
	case login != "":
		row.handle = handleFrom(login, "participant")
	case person.Name != "":
		row.handle = handleFrom(naming.Slug(person.Name, ""), "participant")
	default:
		row.handle = handleFrom(person.ID, "participant")
	}
	if person.Login != "" {
		row.loginHash = hex.EncodeToString(web.HashSecret(naming.Key(person.Login)))
	}
	return row
}

func (row *listRow) isAddress() bool { return strings.Contains(row.Login, "@") }

// hasHandleOf reports whether the row asks for the handle that p has, or once asked for.
func (row *listRow) hasHandleOf(p *db.ClassListRow) bool {
	return strings.EqualFold(row.handle, p.Handle) || strings.EqualFold(row.handle, p.ListedHandle)
}

func differ(a, b string) bool { return a != "" && b != "" && !naming.Same(a, b) }
func agree(a, b string) bool  { return a != "" && naming.Same(a, b) }

// loginDiffers reports whether the row and p each have a login, and those are not one person's.
func (row *listRow) loginDiffers(p *db.ClassListRow) bool {
	hasLogin := p.LoginHash != "" || p.ListedHandle == ""
	return row.Login != "" && hasLogin && !row.hasHandleOf(p)
}

// A clue is one way to tell that a row describes a participant. Their keys
// must be equal, and then the two must fit.
type clue struct {
	ofRow         func(*listRow) string
	ofParticipant func(*db.ClassListRow) string
	fits          func(*listRow, *db.ClassListRow) bool
}

// clues are in the order of their strength. A corrected list may change any one
// of a person's login, id and name, and a second list may hold namesakes.
var clues = []clue{
	{
		func(row *listRow) string { return row.loginHash },
		func(p *db.ClassListRow) string { return p.LoginHash },
		func(*listRow, *db.ClassListRow) bool { return true },
	},
	{ // An admin added them by handle.
		func(row *listRow) string { return row.Login },
		func(p *db.ClassListRow) string { return p.Handle },
		func(_ *listRow, p *db.ClassListRow) bool { return p.ListedHandle == "" },
	},
	{
		func(row *listRow) string { return row.ID },
		func(p *db.ClassListRow) string { return p.ParticipantID },
		func(row *listRow, p *db.ClassListRow) bool { return !row.loginDiffers(p) || agree(row.Name, p.Name) },
	},
	{
		func(row *listRow) string { return row.handle },
		func(p *db.ClassListRow) string { return p.Handle },
		func(row *listRow, p *db.ClassListRow) bool {
			otherAddress := row.isAddress() && p.LoginHash != ""
			return row.Login != "" && !otherAddress && !differ(row.ID, p.ParticipantID) && !differ(row.Name, p.Name)
		},
	},
	{
		func(row *listRow) string { return row.Name },
		func(p *db.ClassListRow) string { return p.Name },
		func(row *listRow, p *db.ClassListRow) bool {
			return !row.loginDiffers(p) && !differ(row.ID, p.ParticipantID)
		},
	},
}

// matchRows finds the participant, if any, whom each person of a list already is.
// It looks among the season's participants alone, never among all accounts.
func matchRows(people []classlist.Person, participants []db.ClassListRow) []*listRow {
	rows, askers := make([]*listRow, len(people)), map[string]int{}
	for i, person := range people {
		rows[i] = newRow(person)
		askers[naming.Key(rows[i].handle)]++
	}
	for _, row := range rows {
		row.handleIsContested = askers[naming.Key(row.handle)] > 1
	}
	matched := map[uuid.UUID]bool{}
	for _, clue := range clues {
		clue.match(rows, participants, matched)
	}
	return rows
}

func (c clue) match(rows []*listRow, participants []db.ClassListRow, matched map[uuid.UUID]bool) {
	byKey := map[string][]*db.ClassListRow{}
	for i := range participants {
		p := &participants[i]
		if key := naming.Key(c.ofParticipant(p)); key != "" && !p.Deleted && !matched[p.ID] {
			byKey[key] = append(byKey[key], p)
		}
	}
	for _, row := range rows {
		// A key that two participants share tells neither apart.
		found := byKey[naming.Key(c.ofRow(row))]
		if row.was == nil && len(found) == 1 && !matched[found[0].ID] && c.fits(row, found[0]) {
			row.was, matched[found[0].ID] = found[0], true
		}
	}
}

package classlist

import (
	"cmp"
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/sheet"
)

const maxCell = 100

var (
	// label matches what platforms and people write in the first cell of a row that is nobody.
	label = regexp.MustCompile("(?i)^(#( |$)|```|[-=_: ]{3,}$|(points possible|(grand )?totals?|average|student, test|test student)(:.*)?$)")
	// nothing matches what people and formulas put in a cell that has no value.
	nothing = regexp.MustCompile(`(?i)^([-–—?]+|#?n/a|#ref!|#value!|#name\?)$`)
	noTeam  = regexp.MustCompile(`(?i)^(none|no group|no groups|no team)$`)
	// asText matches the two ways to keep a spreadsheet from reading a cell: ="007" and '=x.
	asText  = regexp.MustCompile(`^(?:="(.*)"|'([=+@-].*))$`)
	rounded = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)
	whole   = regexp.MustCompile(`^(\d+)\.0$`)
)

// A reading is how the rows below the headings are read.
type reading struct {
	columns
	headings sheet.Row
	// separated means that a stray separator would push cells into the wrong columns.
	separated bool
}

func firstText(cells []string) string {
	for _, cell := range cells {
		if text := naming.Line(cell); text != "" {
			return text
		}
	}
	return ""
}

// text returns the row's value for a use, or none.
func (r reading) text(row sheet.Row, u use) string {
	i, has := r.columns[u]
	if !has {
		return ""
	}
	text := asText.ReplaceAllString(cellAt(row, i), "$1$2")
	if nothing.MatchString(text) || u == team && noTeam.MatchString(text) {
		return ""
	}
	return text
}

// code returns a value that identifies someone, without what pasting and exporting add to it.
func (r reading) code(row sheet.Row, u use) string {
	text := strings.Map(func(c rune) rune {
		if unicode.Is(unicode.Cf, c) {
			return -1
		}
		return c
	}, norm.NFKC.String(r.text(row, u)))
	if address, err := mail.ParseAddress(text); err == nil { // As in "Ann Lee <ann@uni.example>".
		return address.Address
	}
	return whole.ReplaceAllString(strings.TrimSpace(strings.TrimLeft(text, "#@'")), "$1")
}

// name joins the parts of a name. Beside a first or a last name, a column "name" may hold the other part or both.
func (r reading) name(row sheet.Row) string {
	first, name, last := r.text(row, firstName), r.text(row, fullName), r.text(row, lastName)
	if name != "" && (first != "" && last != "" || strings.Contains(name, first+last) && strings.Contains(name, " ")) {
		return name
	}
	return naming.Line(first + " " + name + " " + last)
}

// person reads a row. For one that is nobody, it says why.
func (r reading) person(row sheet.Row) (p Person, skip string, err error) {
	p = Person{
		Line: row.Line, ID: r.code(row, id), Name: r.name(row), Email: r.code(row, email),
		Team: r.text(row, team), TeamSlug: r.code(row, teamSlug),
	}
	p.Login = cmp.Or(r.code(row, login), p.Email)
	switch {
	case label.MatchString(cmp.Or(p.Name, firstText(row.Cells))):
		return p, "it is not a person", nil
	case slices.EqualFunc(row.Cells, r.headings.Cells, naming.Same):
		return p, "it repeats the headings", nil
	case p.Login == "" && p.ID == "" && (p.Name == "" || r.has(login, id, email)):
		return p, "it has no login, address or id", nil
	case r.separated && len(row.Cells) > len(r.headings.Cells) && !blank(row.Cells[len(r.headings.Cells):]):
		return p, "", fmt.Errorf("it has more cells than the %d headings; put quotes around a name that holds a comma", len(r.headings.Cells))
	}
	return p, "", p.check()
}

func (p Person) check() error {
	for _, value := range []string{p.Login, p.ID, p.Name, p.Email, p.Team, p.TeamSlug} {
		if utf8.RuneCountInString(value) > maxCell {
			return fmt.Errorf("%.20q... is over %d characters", value, maxCell)
		}
	}
	for _, value := range []string{p.Login, p.ID} {
		if rounded.MatchString(value) {
			return fmt.Errorf("a spreadsheet has rounded %q; format that column as text, and fill it in again", value)
		}
	}
	if strings.Contains(p.Login, " ") {
		return fmt.Errorf("%q: %w", p.Login, ErrLogin)
	}
	return nil
}

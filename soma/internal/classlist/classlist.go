// Package classlist reads the lists of people that learning platforms and
// spreadsheets write. It finds the headings, takes the columns that it has a
// use for, and reports what it left out.
package classlist

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/soma/client"
)

const (
	maxPeople = 5000
	// maxAbove is how many rows may stand above the headings.
	maxAbove = 50
)

// ErrLogin marks a cell that cannot be anyone's login.
var ErrLogin = errors.New("a login has no spaces")

// A Person is one row. At least one of Login, ID and Name is set.
type Person struct {
	Line int
	// Login is the row's handle or login, or else its address.
	Login                           string
	ID, Name, Email, Team, TeamSlug string
}

// A List is what a file says.
type List struct {
	People []Person
	// HasTeams means that the file has a column of teams, so an empty cell in it means no team.
	HasTeams bool
	Report   client.ListReport
}

// Read reads a workbook or a text file. Its errors are for the person who sent it.
func Read(file []byte, opts client.ListOptions) (List, error) {
	chosen, err := parseChoices(opts.Columns)
	if err != nil {
		return List{}, err
	}
	tables, err := sheet.Read(file, opts.Encoding)
	if err != nil {
		return List{}, err
	}
	table, at, err := findHeadings(tables, opts.Sheet, chosen)
	if err != nil {
		return List{}, err
	}
	headings, body := table.Rows[at], table.Rows[at+1:]
	columns, err := pickColumns(headings, body, chosen)
	if err != nil {
		return List{}, fmt.Errorf("line %d: %w", headings.Line, err)
	}
	list := List{HasTeams: columns.has(team), Report: columns.report(headings, body)}
	list.Report.Sheet = table.Sheet
	for _, other := range tables {
		if other.Sheet != table.Sheet {
			list.Report.OtherSheets = append(list.Report.OtherSheets, other.Sheet)
		}
	}
	return list, list.readPeople(reading{columns, headings, table.Sheet == ""}, body)
}

// findHeadings returns the table, and the row of it, that have the most headings that we know.
func findHeadings(tables []sheet.Table, sheetName string, chosen choices) (best sheet.Table, at int, err error) {
	var most []int
	found := sheetName == ""
	for _, table := range tables {
		if sheetName != "" && !naming.Same(table.Sheet, sheetName) {
			continue
		}
		found = true
		for i, row := range table.Rows[:min(len(table.Rows), maxAbove+1)] {
			// Of two separators that find as much, the right one makes more cells.
			if score := []int{chosen.score(row.Cells), len(row.Cells)}; score[0] > 0 && slices.Compare(score, most) > 0 {
				best, at, most = table, i, score
			}
		}
	}
	switch {
	case !found:
		return best, 0, fmt.Errorf("the file has no sheet %.40q", sheetName)
	case most == nil:
		return best, 0, noHeadings(tables[0])
	}
	return best, at, best.Broken
}

func noHeadings(table sheet.Table) error {
	i := slices.IndexFunc(table.Rows, func(row sheet.Row) bool { return !blank(row.Cells) })
	switch {
	case table.Broken != nil:
		return table.Broken
	case i < 0:
		return errors.New("the file is empty")
	}
	return fmt.Errorf("line %d: no heading in %.80q or below it says who someone is; head a column handle, email, participant_id or name, "+
		"or say what yours hold in the option columns, as in handle=Kennung", table.Rows[i].Line, strings.Join(table.Rows[i].Cells, ","))
}

func blank(cells []string) bool { return naming.Line(strings.Join(cells, "")) == "" }

func (l *List) readPeople(r reading, body []sheet.Row) error {
	seen := map[string]Person{}
	for _, row := range body {
		if blank(row.Cells) {
			continue
		}
		person, skip, err := r.person(row)
		if err == nil && skip == "" {
			skip, err = repeats(person, seen)
		}
		switch {
		case err != nil:
			return fmt.Errorf("line %d: %w", row.Line, err)
		case len(l.People)+len(l.Report.Skipped) == maxPeople:
			return fmt.Errorf("line %d: a file lists at most %d people; split it", row.Line, maxPeople)
		case skip != "":
			l.Report.Skipped = append(l.Report.Skipped, client.SkippedLine{Line: row.Line, Text: fmt.Sprintf("%.60s", firstText(row.Cells)), Reason: skip})
		default:
			l.People = append(l.People, person)
		}
	}
	if len(l.People) == 0 {
		return fmt.Errorf("line %d: the file lists nobody below these headings", r.headings.Line)
	}
	return nil
}

// repeats notes a person in seen. A row that says the same again is to be
// skipped, and one that says something else of the same person is a mistake.
func repeats(person Person, seen map[string]Person) (skip string, err error) {
	keys := [][2]string{{"login", person.Login}, {"participant_id", person.ID}}
	if person.Login == "" && person.ID == "" {
		keys = [][2]string{{"name", person.Name}}
	}
	for _, key := range keys {
		if key[1] == "" {
			continue
		}
		first, again := seen[key[0]+" "+naming.Key(key[1])]
		line := first.Line
		first.Line = person.Line
		switch {
		case !again:
			seen[key[0]+" "+naming.Key(key[1])] = person
		case key[0] == "name":
			return "", fmt.Errorf("the name %q is on line %d too; add a column of logins or ids to tell them apart", key[1], line)
		case first == person:
			return fmt.Sprintf("it repeats line %d", line), nil
		default:
			return "", fmt.Errorf("the %s %q is on line %d too", key[0], key[1], line)
		}
	}
	return "", nil
}

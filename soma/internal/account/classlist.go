package account

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const maxListRows = 5000

// A listRow is one line of a season's list of participants.
type listRow struct {
	line                              int
	handle, participantID, name, team string
}

// listColumns maps a heading, in lower case and letters only, to its column.
var listColumns = map[string]string{
	"handle": "handle", "username": "handle", "login": "handle",
	"participantid": "participant_id", "studentid": "participant_id", "id": "participant_id",
	"name": "name", "displayname": "name", "fullname": "name",
	"team": "team", "group": "team",
	"email": "", // Class lists have one, and the server keeps no addresses.
}

func badList(line int, format string, args ...any) error {
	return web.Invalid("invalid_csv", "line %d: %s", line, fmt.Sprintf(format, args...))
}

// atLine puts a line's number before the detail of a refusal.
func atLine(line int, err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return web.Refuse(refusal.Status, refusal.Code, "line %d: %s", line, refusal.Detail)
	}
	return err
}

// readList reads a CSV file as spreadsheets save it.
func readList(data []byte) ([]listRow, error) {
	text := bytes.ReplaceAll(bytes.ReplaceAll(userfile.Text(data), []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if i := bytes.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }); i >= 0 {
		return nil, badList(1+bytes.Count(text[:i], []byte("\n")), "the text is not UTF-8; save the file as \"CSV UTF-8\"")
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord = -1
	if i := bytes.IndexAny(text, ",;\t"); i >= 0 && bytes.Count(bytes.TrimLeft(text[:i], " \n"), []byte("\n")) == 0 {
		reader.Comma = rune(text[i])
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'

	var (
		columns []string
		rows    []listRow
		seen    = map[string]int{}
	)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, badList(broken.StartLine, "%v", broken.Err)
		}
		line, _ := reader.FieldPos(0)
		switch {
		case strings.TrimSpace(strings.Join(cells, "")) == "", line == 1 && strings.HasPrefix(cells[0], "sep="):
		case columns == nil:
			columns, err = readHeadings(line, cells)
		case len(rows) == maxListRows:
			err = badList(line, "a file lists at most %d people; split it", maxListRows)
		default:
			var row listRow
			row, err = readRow(line, columns, cells, seen)
			rows = append(rows, row)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(rows) == 0 {
		return nil, badList(1, "the file lists nobody; it needs a line of headings, then a line for each person")
	}
	return rows, nil
}

// unheaded marks a column that has no heading, and so may hold nothing.
const unheaded = "-"

func readHeadings(line int, cells []string) ([]string, error) {
	columns := make([]string, len(cells))
	for i, cell := range cells {
		heading := strings.Join(strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return !unicode.IsLetter(r) }), "")
		column, known := listColumns[heading]
		switch {
		case strings.TrimSpace(cell) == "":
			column = unheaded
		case !known:
			return nil, badList(line, "unknown column %.50q; the columns are handle, participant_id, name, team and email", cell)
		case column != "" && slices.Contains(columns, column):
			return nil, badList(line, "two columns give the %s", column)
		}
		columns[i] = column
	}
	if !slices.Contains(columns, "handle") {
		return nil, badList(line, "there is no column \"handle\"")
	}
	return columns, nil
}

// readRow notes in seen the line of each handle and id, to catch one that comes twice.
func readRow(line int, columns, cells []string, seen map[string]int) (listRow, error) {
	values := map[string]string{}
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		if i >= len(columns) || columns[i] == unheaded {
			return listRow{}, badList(line, "cell %d has no heading; put quotes around a name that holds a comma", i+1)
		}
		if utf8.RuneCountInString(cell) > 100 {
			return listRow{}, badList(line, "cell %d is over 100 characters", i+1)
		}
		values[columns[i]] = oneLine(cell)
	}
	if values["handle"] == "" {
		return listRow{}, badList(line, "the handle is missing")
	}
	for _, column := range []string{"handle", "participant_id"} {
		key := column + " " + strings.ToLower(values[column])
		if first := seen[key]; first != 0 && values[column] != "" {
			return listRow{}, badList(line, "the %s %q is on line %d too", column, values[column], first)
		}
		seen[key] = line
	}
	return listRow{line, values["handle"], values["participant_id"], values["name"], values["team"]}, nil
}

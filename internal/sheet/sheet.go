// Package sheet reads and writes the tables that people keep in spreadsheets.
package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on a file that is read. A workbook's sheets share them.
const (
	// MaxBytes bounds the file as it is sent.
	MaxBytes    = 4 << 20
	maxUnpacked = 16 << 20
	maxSheets   = 50
	maxRows     = 100_000
	maxCells    = 1_000_000
)

var errTooLarge = fmt.Errorf("the file has more than %d rows or %d cells; delete those that are not needed", maxRows, maxCells)

// A Table is one way to read a file: a sheet of a workbook, or text cut at one separator.
type Table struct {
	// Sheet is empty for text.
	Sheet string
	Rows  []Row
	// Broken says why Rows stop before the end of the file. Text that is cut at
	// the wrong separator often does, so it matters only for the table that is chosen.
	Broken error
}

// A Row is one record. Its cells are as a spreadsheet shows them.
type Row struct {
	// Line counts from 1, as an editor or a spreadsheet does.
	Line  int
	Cells []string
}

// Read returns the tables that a file may mean, for the caller to choose from
// by their headings. The file is an .xlsx workbook, or text. Text is in the
// named encoding, such as "windows-1252", or with none in UTF-8; a byte-order
// mark overrides both.
func Read(file []byte, encoding string) ([]Table, error) {
	switch {
	case len(file) > MaxBytes:
		return nil, fmt.Errorf("the file is over %d MiB", MaxBytes>>20)
	case bytes.HasPrefix(file, []byte("PK\x03\x04")):
		return readWorkbook(file)
	case bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("this is an old .xls workbook, or one with a password; save it as .xlsx with no password, or as CSV")
	case bytes.HasPrefix(file, []byte("%PDF-")):
		return nil, errors.New("this is a PDF; export the table as .xlsx or as CSV")
	}
	return readText(file, encoding)
}

const separators = ",;\t|"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func readText(file []byte, encoding string) ([]Table, error) {
	text, err := decode(file, encoding)
	if err != nil {
		return nil, err
	}
	var tables []Table
	for _, separator := range separators {
		if strings.Count(text, "\n") > maxRows || strings.Count(text, string(separator)) > maxCells {
			return nil, errTooLarge
		}
		tables = append(tables, cut(text, separator))
	}
	return tables, nil
}

// decode returns a file's text, in which every line ends with "\n". Nothing in
// a file says which code page it is in, so none is guessed.
func decode(file []byte, encoding string) (string, error) {
	encoding = cmp.Or(encoding, "UTF-8")
	charset, err := htmlindex.Get(encoding)
	if err != nil {
		return "", fmt.Errorf("%.40q is not an encoding; some are utf-8, windows-1252, windows-1251, gb18030 and shift_jis", encoding)
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), file) // The decoders replace what they cannot read.
	text := lineEnds.Replace(string(bytes.TrimRight(decoded, "\r\n"))) + "\n"
	bad := strings.IndexRune(text, utf8.RuneError)
	if strings.Contains(text[:min(len(text), 2)], "\x00") { // UTF-16 with no mark.
		bad = 0
	}
	if bad >= 0 {
		return "", fmt.Errorf(`line %d: the text is not %s; save the file as .xlsx or "CSV UTF-8", or give its encoding, such as windows-1252`,
			1+strings.Count(text[:bad], "\n"), encoding)
	}
	return text, nil
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// cut takes a stray quote as a character, unless it would swallow the lines that follow.
func cut(text string, separator rune) (table Table) {
	reader := newReader(text, separator)
	reader.LazyQuotes = true
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				table.Broken = err
			}
			return table
		}
		line, _ := reader.FieldPos(0)
		if strings.Contains(strings.Join(cells, ""), "\n") {
			if _, err := newReader(text[start:reader.InputOffset()], separator).Read(); err != nil {
				table.Broken = fmt.Errorf("line %d: a quote opens a cell, and none closes it", line)
				return table
			}
		}
		table.Rows = append(table.Rows, Row{line, cells})
	}
}

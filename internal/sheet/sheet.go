// Package sheet reads and writes the tables that people keep in spreadsheets.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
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

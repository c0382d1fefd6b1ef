package sheet

import (
	"bytes"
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
	if encoding == "" {
		encoding = "UTF-8"
	}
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

package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func saved(fill func(*excelize.File)) []byte {
	book := excelize.NewFile()
	fill(book)
	return must(book.WriteToBuffer()).Bytes()
}

// withSheet returns a workbook whose one sheet holds that XML.
func withSheet(inner string) []byte {
	empty := saved(func(*excelize.File) {})
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range must(zip.NewReader(bytes.NewReader(empty), int64(len(empty)))).File {
		if part.Name == "xl/worksheets/sheet1.xml" {
			must(io.WriteString(must(archive.Create(part.Name)), "<worksheet>"+inner+"</worksheet>"))
		} else {
			must(0, archive.Copy(part))
		}
	}
	must(0, archive.Close())
	return out.Bytes()
}

func TestAWorkbookReadsAsItLooks(t *testing.T) {
	tables := must(Read(saved(func(book *excelize.File) {
		must(0, book.SetSheetRow("Sheet1", "A2", &[]any{123, "Zoë", "红队"}))
		must(0, book.SetSheetRow("Sheet1", "A3", &[]any{202612345678}))
		must(0, book.SetCellStyle("Sheet1", "A2", "A2", must(book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")}))))
		must(0, book.MergeCell("Sheet1", "C2", "C3"))
		must(book.NewSheet("Old"))
		must(0, book.SetSheetVisible("Old", false))
	}), ""))
	if got, want := fmt.Sprint(tables), "[{Sheet1 [{1 []} {2 [00123 Zoë 红队]} {3 [202612345678  红队]}] <nil>}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncodings(t *testing.T) {
	for file, encoding := range map[string]string{
		"Zoë":                              "",
		"\xef\xbb\xbfZoë":                  "windows-1252",
		"\xff\xfeZ\x00o\x00\xeb\x00":       "",
		"\xfe\xff\x00Z\x00o\x00\xeb":       "",
		"Zo\xeb":                           "Latin1",
		"Zo\x91":                           "macintosh",
		"Z\x00o\x00\xeb\x00\x0d\x00\n\x00": "utf-16le",
	} {
		if tables, err := Read([]byte(file), encoding); err != nil || fmt.Sprint(tables[0].Rows) != "[{1 [Zoë]}]" {
			t.Errorf("%q as %q: %v, %v", file, encoding, tables, err)
		}
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	farCell := `<row><c r="XFD1"><v>1</v></c></row>`
	for _, bad := range []struct{ want, file string }{
		{"line 2: the text is not UTF-8", "name\nRen\xe9e"},
		{"line 1: the text is not UTF-8", "i\x00d\x00"},
		{"old .xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"},
		{"PDF", "%PDF-1.7"},
		{"over 4 MiB", strings.Repeat("a", MaxBytes+1)},
		{"more than 100000 rows", strings.Repeat("a\n", maxRows+1)},
		{"1000000 cells", strings.Repeat(";", maxCells+1)},
		{"not an .xlsx workbook", string(withSheet("")[:500])},
		{"at most 16 MiB", string(withSheet(strings.Repeat(" ", maxUnpacked)))},
		{"1000000 cells", string(withSheet("<sheetData>" + strings.Repeat(farCell, 100) + "</sheetData>"))},
		{"more than 100000 rows", string(withSheet(`<sheetData><row r="1000000"/></sheetData>`))},
		{"1000000 cells", string(withSheet("<sheetData>" + farCell + `<row r="100"/></sheetData><mergeCells><mergeCell ref="XFD1:XFD100"/></mergeCells>`))},
	} {
		if _, err := Read([]byte(bad.file), ""); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%.30q: got %v, want %s", bad.file, err, bad.want)
		}
	}
}

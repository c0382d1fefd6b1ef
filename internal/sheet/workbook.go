package sheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/samber/lo"
	"github.com/xuri/excelize/v2"
)

// A workbook is an open .xlsx file, with what is left of the limits.
type workbook struct {
	*excelize.File
	rows, cells, bytes int
}

func readWorkbook(file []byte) (tables []Table, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The library trusts some of a file's indexes.
			tables, err = nil, errors.New("the workbook is damaged; open it and save it again")
		}
	}()
	// With the two limits equal, nothing is written to disk.
	opened, err := excelize.OpenReader(bytes.NewReader(file), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return nil, fmt.Errorf("the file is not an .xlsx workbook that unpacks to at most %d MiB: %w", maxUnpacked>>20, err)
	}
	defer opened.Close()
	book := workbook{opened, maxRows, maxCells, maxUnpacked}
	names := book.GetSheetList()
	if len(names) > maxSheets {
		return nil, fmt.Errorf("the workbook has more than %d sheets; copy the table to a new one", maxSheets)
	}
	for index, name := range names {
		if state := book.WorkBook.Sheets.Sheet[index].State; state != "" && state != "visible" {
			continue
		}
		rows, err := book.readSheet(name)
		if err == nil {
			err = book.fillMerged(index, rows)
		}
		if err != nil {
			return nil, fmt.Errorf("sheet %.40q: %w", name, err)
		}
		tables = append(tables, Table{Sheet: name, Rows: rows})
	}
	if len(tables) == 0 {
		return nil, errors.New("the file is an archive, but not an .xlsx workbook; save the table as .xlsx or as CSV")
	}
	return tables, nil
}

func (b *workbook) spend(rows, cells, bytes int) error {
	b.rows, b.cells, b.bytes = b.rows-rows, b.cells-cells, b.bytes-bytes
	if b.rows < 0 || b.cells < 0 || b.bytes < 0 {
		return errTooLarge
	}
	return nil
}

// readSheet returns a row for every line, so line n is at index n-1.
func (b *workbook) readSheet(name string) (rows []Row, err error) {
	lines, err := b.Rows(name)
	if err != nil {
		return nil, err
	}
	for lines.Next() {
		cells, err := lines.Columns()
		if err != nil {
			return nil, err
		}
		size := lo.SumBy(cells, func(cell string) int { return len(cell) })
		if err := b.spend(1, len(cells), size); err != nil {
			return nil, err
		}
		rows = append(rows, Row{len(rows) + 1, cells})
	}
	return rows, lines.Close()
}

// fillMerged gives the value of a cell that is merged downward to each row that it covers.
func (b *workbook) fillMerged(index int, rows []Row) error {
	for _, area := range b.merged(index) {
		from, to, _ := strings.Cut(area, ":")
		column, top, err := excelize.CellNameToCoordinates(from)
		_, bottom, errTo := excelize.CellNameToCoordinates(to)
		if err != nil || errTo != nil || top > len(rows) || column > len(rows[top-1].Cells) {
			continue
		}
		value := rows[top-1].Cells[column-1]
		for i := top; i < min(bottom, len(rows)); i++ {
			missing := max(column-len(rows[i].Cells), 0)
			if err := b.spend(0, 1+missing, len(value)); err != nil {
				return err
			}
			rows[i].Cells = append(rows[i].Cells, make([]string, missing)...)
			rows[i].Cells[column-1] = value
		}
	}
	return nil
}

// merged lists a sheet's merged areas, such as "C2:C4". The library's own call
// first lays out every cell up to the last that is named, which has no bound.
func (b *workbook) merged(index int) (areas []string) {
	var book struct {
		Parts []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	var sheet struct {
		Merged []struct {
			Area string `xml:"ref,attr"`
		} `xml:"mergeCells>mergeCell"`
	}
	b.decodePart("xl/_rels/workbook.xml.rels", &book)
	for _, part := range book.Parts {
		if part.ID == b.WorkBook.Sheets.Sheet[index].ID {
			b.decodePart(path.Join("xl", strings.TrimPrefix(part.Target, "/xl/")), &sheet)
			break
		}
	}
	for _, merged := range sheet.Merged {
		areas = append(areas, merged.Area)
	}
	return areas
}

func (b *workbook) decodePart(name string, into any) {
	part, _ := b.Pkg.Load(name)
	text, _ := part.([]byte)
	_ = xml.Unmarshal(text, into) // A part that cannot be read merges nothing.
}

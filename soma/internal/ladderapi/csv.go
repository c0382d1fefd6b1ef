package ladderapi

import "github.com/rung-ladder/rung/internal/sheet"

// spreadsheet answers with rows as a CSV file.
func spreadsheet(name string, rows [][]any) (*file, error) {
	return attachment("text/csv; charset=utf-8", name, sheet.CSV(rows)), nil
}

func blankIfZero(n int) any {
	if n == 0 {
		return ""
	}
	return n
}

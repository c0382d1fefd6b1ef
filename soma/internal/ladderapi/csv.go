package ladderapi

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
)

// spreadsheet writes rows as CSV. Text that a spreadsheet would run as a formula gets a leading quote.
func spreadsheet(name string, rows [][]any) (*file, error) {
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(each(rows, func(row []any) []string { return each(row, cell) }))
	return attachment("text/csv; charset=utf-8", name, out.Bytes()), err
}

func cell(value any) string {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', 4, 64)
	case string:
		if start := strings.TrimLeft(value, " "); start != "" && strings.ContainsRune("=+-@\t\r\n", rune(start[0])) {
			return "'" + value
		}
	}
	return fmt.Sprint(value)
}

func blankIfZero(n int) any {
	if n == 0 {
		return ""
	}
	return n
}

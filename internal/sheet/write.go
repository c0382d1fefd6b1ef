package sheet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"
)

const byteOrderMark = "\ufeff"

// formulaStarts are what OWASP lists, with the full-width forms that some locales take.
const formulaStarts = "=+-@\t\r\n＝＋－＠"

// CSV returns rows as UTF-8. Text that a spreadsheet would run as a formula gets a
// leading quote. A file that is not all ASCII starts with a byte-order mark,
// without which Excel reads it in the machine's own code page.
func CSV(rows [][]any) []byte {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	for _, row := range rows {
		cells := lo.Map(row, func(value any, _ int) string { return cell(value) })
		_ = writer.Write(cells) // A buffer takes every write.
	}
	writer.Flush()
	if bytes.ContainsFunc(out.Bytes(), func(r rune) bool { return r > unicode.MaxASCII }) {
		return append([]byte(byteOrderMark), out.Bytes()...)
	}
	return out.Bytes()
}

func cell(value any) string {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Float64:
		return strconv.FormatFloat(v.Float(), 'f', 4, 64)
	case reflect.String:
		if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(v.String(), " ")); strings.ContainsRune(formulaStarts, first) {
			return "'" + v.String()
		}
	}
	return fmt.Sprint(value)
}

package classlist

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/soma/client"
)

// columns holds the place, from 0, of each use that the file has.
type columns map[use]int

func cellAt(row sheet.Row, i int) string {
	if i >= len(row.Cells) {
		return ""
	}
	return naming.Line(row.Cells[i])
}

// filled reports for each column whether any row has something in it.
func filled(body []sheet.Row, width int) []bool {
	has := make([]bool, width)
	for _, row := range body {
		for i := range row.Cells {
			if i == len(has) {
				has = append(has, false)
			}
			has[i] = has[i] || cellAt(row, i) != ""
		}
	}
	return has
}

// pickColumns gives each use the column with its surest heading. An empty
// column is passed over, except that an empty one of teams says that there are none.
func pickColumns(headings sheet.Row, body []sheet.Row, chosen choices) (columns, error) {
	folded, has, picked := foldAll(headings.Cells), filled(body, len(headings.Cells)), columns{}
	for _, u := range uses {
		if heading := chosen[u]; heading != "" && !slices.Contains(folded, fold(heading)) {
			return nil, fmt.Errorf("no column is headed %.40q", heading)
		}
		for _, heading := range chosen.wanted(u) {
			var places []int
			for i := range folded {
				if folded[i] == heading && (has[i] || u == team) {
					places = append(places, i)
				}
			}
			if len(places) > 1 {
				return nil, fmt.Errorf("two columns are headed %.40q; delete or rename one", cellAt(headings, places[0]))
			}
			if len(places) == 1 {
				picked[u] = places[0]
				break
			}
		}
	}
	return picked, nil
}

func (c columns) has(wanted ...use) bool {
	return slices.ContainsFunc(wanted, func(u use) bool { _, has := c[u]; return has })
}

func (c columns) report(headings sheet.Row, body []sheet.Row) client.ListReport {
	report := client.ListReport{HeadingLine: headings.Line, Used: []client.UsedColumn{}, Ignored: []string{}}
	for i, hasValues := range filled(body, len(headings.Cells)) {
		heading, used := fmt.Sprintf("%.100s", cellAt(headings, i)), len(report.Used)
		for _, u := range uses {
			if place, has := c[u]; has && place == i {
				report.Used = append(report.Used, client.UsedColumn{Heading: heading, As: string(u)})
			}
		}
		switch {
		case len(report.Used) > used:
		case heading != "":
			report.Ignored = append(report.Ignored, heading)
		case hasValues:
			report.Ignored = append(report.Ignored, fmt.Sprintf("column %d, which has no heading", i+1))
		}
	}
	return report
}

package site

import (
	"fmt"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
)

func TestARowNamesItsSubjectWhateverItsPlace(t *testing.T) {
	var match client.Match
	for rank := 8; rank > 0; rank-- {
		match.Players = append(match.Players, client.Player{
			Rank: rank, ModelID: fmt.Sprint("entry", rank), VersionID: fmt.Sprint("version", rank), Owner: fmt.Sprint("owner", rank), Mine: rank == 5,
		})
	}
	for subject, want := range map[string]string{
		"entry7": "1 2 3 4 *7 +3", "version8": "1 2 3 4 *8 +3", "OWNER6": "1 2 3 4 *6 +3", "": "1 2 3 4 *5 +3", "entry2": "1 *2 3 4 +4",
	} {
		row, got := rowOf(match, subject), ""
		for _, p := range row.Players {
			if p.Subject {
				got += "*"
			}
			got += fmt.Sprint(p.Rank, " ")
		}
		if got += fmt.Sprint("+", row.Others); got != want {
			t.Errorf("a list about %q names %s, want %s", subject, got, want)
		}
	}
}

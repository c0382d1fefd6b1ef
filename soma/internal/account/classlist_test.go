package account

import (
	"fmt"
	"strings"
	"testing"
)

func TestListsAsSpreadsheetsSaveThem(t *testing.T) {
	const want = "[ann|s1|Lee, Ann|reds ben|s2||]"
	for name, text := range map[string]string{
		"clean":        "handle,participant_id,name,team\nann,s1,\"Lee, Ann\",reds\nben,s2,,\n",
		"mark and CR":  "\ufeffhandle,participant_id,name,team\r\nann,s1,\"Lee, Ann\",reds\rben,s2,,",
		"semicolons":   "sep=;\nHandle;Participant ID;Name;Team\nann;s1;Lee, Ann;reds\nben;s2;;\n;;;\n",
		"tabs":         "\nteam\tusername\tstudent id\tfull name\nreds\tann\ts1\tLee, Ann\n\tben\ts2\n",
		"spaces, mail": "handle, id, name, team, E-mail,\n ann , s1, \"Lee,  Ann\", reds, a@b.example,\n\nben,s2\n",
	} {
		rows, err := readList([]byte(text))
		var got []string
		for _, r := range rows {
			got = append(got, strings.Join([]string{r.handle, r.participantID, r.name, r.team}, "|"))
		}
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestAnAccentIsOneLetterHoweverItIsSaved(t *testing.T) {
	rows, err := readList([]byte("handle,team\nann,Rene\u0301\nben,Ren\u00e9"))
	if err != nil || rows[0].team != rows[1].team {
		t.Errorf("%+v, %v", rows, err)
	}
}

func TestBadLists(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "line 1: the file lists nobody",
		"name\nAnn":                 `line 1: there is no column "handle"`,
		"handle,taem\nann,x":        `line 1: unknown column "taem"`,
		"handle,login\nann,ann":     "line 1: two columns give the handle",
		"handle\nann\n\nANN":        `line 4: the handle "ANN" is on line 2 too`,
		"handle,id\nann,1\nben,1":   `line 3: the participant_id "1" is on line 2 too`,
		"handle,name\nann,Lee, Ann": "line 2: cell 3 has no heading",
		"handle,name\n,Ann":         "line 2: the handle is missing",
		"handle,name\nann,\"Ann":    "line 2: extraneous or missing",
		"handle,name\nann,Ren\xe9e": "line 2: the text is not UTF-8",
	} {
		if _, err := readList([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

package sheet

import "testing"

func TestCSV(t *testing.T) {
	type status string
	for want, row := range map[string][]any{
		"ann,,3,-0.5000\n":          {"ann", "", 3, -0.5},
		"\ufeff00123,Équipe,红队\n":   {"00123", "Équipe", "红队"},
		"'=1+1,'+1,'-1,' @a,'\tb\n": {"=1+1", "+1", status("-1"), " @a", "\tb"},
		"\ufeff'＝1\n":               {"＝1"},
		"\"Lee, \"\"Ann\"\"\"\n":    {`Lee, "Ann"`},
	} {
		if got := string(CSV([][]any{row})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package apply

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestASeasonFromBeforeScriptsKeepsItsKinds(t *testing.T) {
	l := somatest.Start(t, somatest.Options{Games: []string{"cycles"}, NoWorker: true})
	const plain = "game = 'cycles'\nname = 'Old'\nsubmissions_close_at = 2999-01-01\n"
	apply := func(text string) []string {
		file := File{SeasonFile: lo.Must(ladder.ReadSeasonFile("old.toml", []byte(text), nil))}
		return lo.Must(file.Apply(t.Context(), l.Admin, false)).Season.Rules.Entries.Kinds
	}
	before := apply(plain + "rules.entries.kinds = ['model', 'program']")
	if got := apply(plain); !slices.Equal(got, before) {
		t.Errorf("after its file, it admits %v", got)
	}

	settings := strings.NewReader(`{"name": "Old", "submissions_close_at": "2999-01-01"}`)
	put := lo.Must(http.NewRequestWithContext(t.Context(), http.MethodPut, l.URL+"/v1/games/cycles/seasons/old", settings))
	put.Header = http.Header{"Authorization": {"Bearer " + l.AdminToken}, "Content-Type": {"application/json"}}
	answer, err := http.DefaultClient.Do(put)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if got := lo.Must(l.Admin.Seasons(t.Context(), "cycles"))[0].Rules.Entries.Kinds; answer.StatusCode != http.StatusOK || !slices.Equal(got, before) {
		t.Errorf("after a PUT that gave %s, it admits %v", answer.Status, got)
	}

	if got := apply(plain + "rules.entries.kinds = ['python']"); !slices.Equal(got, []string{"python"}) {
		t.Errorf("once told to, it admits %v", got)
	}
}

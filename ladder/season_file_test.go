package ladder

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/manifests"
)

const clean = `game = "ants"
name = "Spring"
submissions_close_at = 2030-06-01T17:00:00Z
boards = ["one"]
weight_classes = [{ class = "nano", max_bytes = 100 }]

[rules.pairing]
burst = 3
`

func read(text string) (SeasonFile, error) { return ReadSeasonFile("s.toml", []byte(text), nil) }

func TestFilesAsPeopleWriteThem(t *testing.T) {
	want, err := read(clean)
	if err != nil || want.Season.Rules.Pairing.Burst != 3 {
		t.Fatal(want, err)
	}
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.NewReplacer("game = \"ants", "Game = \"Ants", "burst", "BURST").Replace(clean),
		strings.Replace(clean, "2030-06-01T17:00:00Z", `"2030-06-01 17:00"`, 1),
		strings.Replace(clean, "2030-06-01T17:00:00Z", "2030-06-01T19:00:00+02:00", 1),
		strings.Replace(clean, "2030-06-01T17:00:00Z", "2030-06-01T17:00:00", 1),
	} {
		got, err := read(text)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(SeasonFile{})); err != nil || diff != "" {
			t.Errorf("%q: %v %s", text, err, diff)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for want, edit := range map[string][2]string{
		"s.toml:8: rules.pairing.brust: unknown key":    {"burst", "brust"},
		"s.toml:7: rules.paring: unknown key":           {"pairing", "paring"},
		"s.toml:8: rules.pairing.burst:":                {"= 3", "= -3"},
		"s.toml:5: weight_classes[0].class:":            {`"nano"`, `"tiny"`},
		"s.toml:4: boards: must be a list":              {`["one"]`, `"one"`},
		"s.toml:5: hidden_boards: One is in boards too": {`["one"]`, "[\"one\"]\nhidden_boards = [\"One\"]"},
		"s.toml: game: is missing":                      {`game = "ants"`, ""},
		`s.toml:2: preset: there is no preset "curse";`: {"name =", "preset = \"curse\"\nname ="},
		"s.toml:2:": {`"Spring"`, "Spring"},
	} {
		if _, err := read(strings.Replace(clean, edit[0], edit[1], 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryPresetIsASeason(t *testing.T) {
	for _, name := range manifests.Presets() {
		got, err := read("preset = \"" + name + "\"\n" + clean)
		if err != nil || got.Season.Rules.Pairing.Burst != 3 || name == "tinybrains" && len(got.Season.Rules.Graph.OpAllowlist) != 74 {
			t.Errorf("%s: %v", name, err)
		}
	}
	if len(manifests.Presets()) != 4 {
		t.Fatal(manifests.Presets())
	}
}

func TestTOMLsOwnDatesAreInTheSeasonsZone(t *testing.T) {
	for written, want := range map[string]string{"2030-06-01": "2030-06-01 22:00:00", "2030-06-01T17:00:00": "2030-06-01 15:00:00"} {
		got, err := read(`timezone = "Europe/Oslo"` + "\n" + strings.Replace(clean, "2030-06-01T17:00:00Z", written, 1))
		if err != nil || got.Season.SubmissionsCloseAt.Format(time.DateTime) != want {
			t.Errorf("%s: %v, %v", written, got.Season.SubmissionsCloseAt, err)
		}
	}
}

func TestWhatIsGivenYieldsToTheFileAndNotToItsPreset(t *testing.T) {
	got, err := ReadSeasonFile("s.toml", []byte(clean), map[string]string{"name": "Other", "preset": "course", "visibility": "", "timezone": "Asia/Tokyo"})
	if s := got.Season; err != nil || s.Name != "Spring" || s.Visibility != "private" || s.Timezone != "Asia/Tokyo" {
		t.Fatalf("%+v: %v", s, err)
	}
}

func TestWhichKindsASeasonAdmits(t *testing.T) {
	const all = "model program python javascript"
	for _, c := range []struct {
		before, after, want string
		leftOut             bool
	}{
		{"", "", all, true},
		{`preset = "course"`, "", all, true},
		{`preset = "contest"`, "", all, true},
		{`preset = "open"`, "", all, true},
		{`preset = "tinybrains"`, "", "model", false},
		{"", "[rules.entries]\nkinds = [\"Python\"]", "python", false},
	} {
		f, err := read(c.before + "\n" + clean + c.after)
		if got := strings.Join(f.Season.Rules.Entries.Kinds, " "); err != nil || got != c.want || f.kindsLeftOut != c.leftOut {
			t.Errorf("%+v: got %q, %v, %v", c, got, f.kindsLeftOut, err)
		}
	}
	for had, want := range map[string]string{"model program": "model program", "model": all, all: all} {
		if got := strings.Join(EntryRules{Kinds: strings.Fields(had)}.DefaultKinds(), " "); got != want {
			t.Errorf("a season that admitted %q now admits %q", had, got)
		}
	}
}

func TestMemoryIsAllowedExceptInTinyBrainsAndOlderSeasons(t *testing.T) {
	silent := strings.Replace(clean, `weight_classes = [{ class = "nano", max_bytes = 100 }]`, "", 1)
	for _, name := range manifests.Presets() {
		want := defaultWeightClasses()
		if name == "tinybrains" {
			want = classesWithoutMemory()
		}
		f, err := read("preset = \"" + name + "\"\n" + silent)
		if f.Inherit(Rules{}, defaultWeightClasses()); err != nil || !slices.Equal(f.Season.WeightClasses, want) {
			t.Errorf("%s has %+v (%v)", name, f.Season.WeightClasses, err)
		}
		if f.Inherit(Rules{}, classesWithoutMemory()); !slices.Equal(f.Season.WeightClasses, classesWithoutMemory()) {
			t.Errorf("%s gives an older season %+v", name, f.Season.WeightClasses)
		}
	}
	f, _ := read(clean)
	if f.Inherit(Rules{}, classesWithoutMemory()); len(f.Season.WeightClasses) != 1 {
		t.Errorf("a file's own classes became %+v", f.Season.WeightClasses)
	}
}

func TestAllowancesByKind(t *testing.T) {
	f, err := read(clean + "[rules.execution]\nbank_ms = 500\n[rules.execution.by_kind.Python]\nturn_ms = 3000\n")
	if got := f.Season.Rules.Execution; err != nil || got.BankMS != 500 || got.ByKind != (KindRules{Python: ProgramRules{TurnMS: 3000}}) {
		t.Errorf("%+v, %v", got, err)
	}
	for text, want := range map[string]string{
		"[rules.execution.by_kind.ruby]\nturn_ms = 1":   "s.toml:9: rules.execution.by_kind.ruby: unknown key; known here: javascript, model, program, python",
		"[rules.execution.by_kind.model]\nbank_ms = 1":  "s.toml:10: rules.execution.by_kind.model.bank_ms: unknown key",
		"[rules.execution.by_kind.python]\nturn_ms = 0": "s.toml:10: rules.execution.by_kind.python.turn_ms: 0 is outside 1 to 60000",
	} {
		if _, err := read(clean + text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

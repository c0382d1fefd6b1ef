package seasonfile

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const clean = `game = "ants"
name = "Spring"
submissions_close_at = 2030-06-01T17:00:00Z
boards = ["one"]
weight_classes = [{ class = "nano", max_bytes = 100 }]

[rules.pairing]
burst = 3
`

func read(t *testing.T, text string) (File, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("s.toml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read("s.toml")
}

func TestFilesAsPeopleWriteThem(t *testing.T) {
	want, err := read(t, clean)
	if err != nil || want.Season.Rules.Pairing.Burst != 3 {
		t.Fatal(want, err)
	}
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.NewReplacer("game = \"ants", "Game = \"Ants", "burst", "BURST").Replace(clean),
		strings.Replace(clean, "2030-06-01T17:00:00Z", `"2030-06-01 17:00"`, 1),
		strings.Replace(clean, "2030-06-01T17:00:00Z", "2030-06-01T19:00:00+02:00", 1),
	} {
		got, err := read(t, text)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(File{})); err != nil || diff != "" {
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
		"s.toml: game: is missing":                      {`game = "ants"`, ""},
		`s.toml:2: preset: there is no preset "curse";`: {"name =", "preset = \"curse\"\nname ="},
		"s.toml:2:": {`"Spring"`, "Spring"},
	} {
		if _, err := read(t, strings.Replace(clean, edit[0], edit[1], 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryPresetIsASeason(t *testing.T) {
	for _, name := range Presets() {
		got, err := read(t, "preset = \""+name+"\"\n"+clean)
		if err != nil || got.Season.Rules.Pairing.Burst != 3 || name == "tinybrains" && len(got.Season.Rules.Graph.OpAllowlist) != 74 {
			t.Errorf("%s: %v", name, err)
		}
	}
	if len(Presets()) != 4 {
		t.Fatal(Presets())
	}
}

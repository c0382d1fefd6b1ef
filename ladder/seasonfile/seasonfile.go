// Package seasonfile reads a season as an organiser writes it, in TOML.
package seasonfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/manifests"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 1 << 20

// A File is a season's settings, and what it plays with.
type File struct {
	Season ladder.Season
	Game   string
	// Boards are ids of shipped boards, files or folders. Baselines are names of shipped ones, or paths.
	Boards, HiddenBoards, Baselines []string
}

// Presets lists the names that the key "preset" takes.
func Presets() (names []string) {
	entries, _ := fs.ReadDir(manifests.Seasons(), ".") // They are embedded.
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// Summary says in a line what a preset is for.
func Summary(preset string) string {
	text, _ := Preset(preset)
	summary, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# "), "\n")
	return summary
}

// Preset returns a preset's text.
func Preset(name string) ([]byte, error) {
	text, err := fs.ReadFile(manifests.Seasons(), strings.ToLower(name)+".toml")
	if err != nil {
		return nil, fmt.Errorf("there is no preset %q; there are: %s", name, strings.Join(Presets(), ", "))
	}
	return text, nil
}

// Read reads a season's file over its preset. Given has values for top-level keys
// that the file leaves out. The error has a line for each mistake.
func Read(name string, data []byte, given map[string]string) (File, error) {
	doc, err := decode(name, data)
	if err != nil {
		return File{}, err
	}
	written := slices.Collect(maps.Keys(doc))
	for key, value := range given {
		if value != "" && !slices.ContainsFunc(written, func(w string) bool { return strings.EqualFold(w, key) }) {
			doc[key] = value
		}
	}
	f, own := File{Season: ladder.DefaultSeason()}, ownKeys{doc: doc}
	f.Game = strings.ToLower(own.text("game"))
	f.Boards, f.HiddenBoards, f.Baselines = own.list("boards"), own.list("hidden_boards"), own.list("baselines")
	if err := CheckSecret(f.Boards, f.HiddenBoards); err != nil {
		own.problems = append(own.problems, err)
	}
	if f.Game == "" && len(own.problems) == 0 {
		own.fail("game", "is missing; give the slug of one that the server has")
	}
	if preset := own.text("preset"); preset != "" {
		if f.Season, err = layPreset(f.Season, preset); err != nil {
			own.fail("preset", err.Error())
		}
	}
	if f.Season, err = f.Season.With(doc); err == nil {
		err = f.Season.Validate()
	}
	return f, place(name, string(userfile.Text(data)), errors.Join(append(own.problems, err)...))
}

// CheckSecret refuses a board that is to be both shown and hidden.
func CheckSecret(shown, hidden []string) error {
	for _, secret := range hidden {
		if slices.ContainsFunc(shown, func(board string) bool { return strings.EqualFold(board, secret) }) {
			return ladder.SettingError{Key: "hidden_boards", Cause: fmt.Sprintf("%s is in boards too, so it would not be secret; list it in one of them", secret)}
		}
	}
	return nil
}

func decode(name string, data []byte) (map[string]any, error) {
	var tables map[string]userfile.Table
	err := userfile.TOML(name, data, &tables)
	doc := map[string]any{}
	for key, table := range tables {
		doc[key] = table.Value
	}
	return doc, err
}

func layPreset(season ladder.Season, name string) (ladder.Season, error) {
	text, err := Preset(name)
	if err != nil {
		return season, err
	}
	doc, err := decode(name, text)
	if err != nil {
		return season, err
	}
	return season.With(doc)
}

// ownKeys takes out of a document the keys that are not a season's settings.
type ownKeys struct {
	doc      map[string]any
	problems []error
}

func (o *ownKeys) fail(key, cause string) {
	o.problems = append(o.problems, ladder.SettingError{Key: key, Cause: cause})
}

func (o *ownKeys) take(key string) (value any) {
	for written := range o.doc {
		if !strings.EqualFold(written, key) {
			continue
		}
		if value != nil {
			o.fail(key, "is given twice")
		}
		value = o.doc[written]
		delete(o.doc, written)
	}
	return value
}

func (o *ownKeys) text(key string) string {
	value := o.take(key)
	text, ok := value.(string)
	if value != nil && !ok {
		o.fail(key, "must be text in quotes")
	}
	return strings.TrimSpace(text)
}

func (o *ownKeys) list(key string) (words []string) {
	value := o.take(key)
	items, ok := value.([]any)
	for _, item := range items {
		word, isText := item.(string)
		words, ok = append(words, strings.TrimSpace(word)), ok && isText && strings.TrimSpace(word) != ""
	}
	if value != nil && !ok {
		o.fail(key, `must be a list of names or paths, such as ["one", "two"]`)
	}
	return words
}

// place puts the file's name, and the key's line if it is written there, before each mistake.
func place(name, text string, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var placed []error
		for _, one := range joined.Unwrap() {
			placed = append(placed, place(name, text, one))
		}
		return errors.Join(placed...)
	}
	if err == nil {
		return nil
	}
	if setting, ok := errors.AsType[ladder.SettingError](err); ok {
		if line := lineOf(text, setting.Key); line > 0 {
			return fmt.Errorf("%s:%d: %w", name, line, err)
		}
	}
	return fmt.Errorf("%s: %w", name, err)
}

var (
	header     = regexp.MustCompile(`^\s*(\[\[?)([^\]]+)\]`)
	assignment = regexp.MustCompile(`^\s*([\w." -]+)=`)
	unquote    = strings.NewReplacer(" ", "", `"`, "")
)

// lineOf finds the line that sets a key, or else the nearest that holds it.
func lineOf(text, key string) (found int) {
	table, longest, seen := "", 0, map[string]int{}
	for i, line := range strings.Split(strings.ToLower(text), "\n") {
		path := ""
		if m := header.FindStringSubmatch(line); m != nil {
			if table = unquote.Replace(m[2]); m[1] == "[[" {
				seen[table]++
				table = fmt.Sprintf("%s[%d]", table, seen[table]-1)
			}
			path = table
		} else if m := assignment.FindStringSubmatch(line); m != nil {
			path = strings.TrimPrefix(table+"."+unquote.Replace(m[1]), ".")
		}
		if rest, ok := strings.CutPrefix(key, path); ok && len(path) > longest && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			found, longest = i+1, len(path)
		}
	}
	return found
}

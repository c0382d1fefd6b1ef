package ladder

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/ladder/internal/form"
	"github.com/rung-ladder/rung/manifests"
)

// A SeasonFile is a season as an organiser writes it in TOML: its settings, and what it plays with.
type SeasonFile struct {
	// Season is the file's settings, laid over its preset.
	Season Season
	// Game is the game's slug.
	Game string
	// Boards are ids of shipped boards, files or folders.
	Boards []string
	// HiddenBoards are given likewise, and are secret until the finals.
	HiddenBoards []string
	// Baselines are names of shipped ones, or paths.
	Baselines []string
	// These say that neither the file nor its preset names the kinds of entry, or the weight classes.
	kindsLeftOut, classesLeftOut bool
}

// Inherit readies the file for a season that exists, with these rules and classes. Where
// the file is silent, a season that has an older release's default keeps it.
func (f *SeasonFile) Inherit(rules Rules, classes []WeightClass) {
	if f.kindsLeftOut {
		f.Season.Rules.Entries.Kinds = rules.Entries.DefaultKinds()
	}
	if f.classesLeftOut && slices.Equal(classes, classesWithoutMemory()) {
		f.Season.WeightClasses = classes
	}
}

// ReadSeasonFile reads a season's file over its preset. Given has values for top-level
// keys that the file leaves out. The error has a line for each mistake.
func ReadSeasonFile(name string, data []byte, given map[string]string) (SeasonFile, error) {
	doc, err := decodeTOML(name, data)
	if err != nil {
		return SeasonFile{}, err
	}
	written := slices.Collect(maps.Keys(doc))
	for key, value := range given {
		if value != "" && !slices.ContainsFunc(written, func(w string) bool { return strings.EqualFold(w, key) }) {
			doc[key] = value
		}
	}
	f, own := SeasonFile{Season: DefaultSeason()}, ownKeys{doc: doc}
	f.Game = strings.ToLower(own.text("game"))
	f.Boards, f.HiddenBoards, f.Baselines = own.list("boards"), own.list("hidden_boards"), own.list("baselines")
	if err := f.CheckSecret(); err != nil {
		own.problems = append(own.problems, err)
	}
	if f.Game == "" && len(own.problems) == 0 {
		own.fail("game", "is missing; give the slug of one that the server has")
	}
	kinds := &f.Season.Rules.Entries.Kinds
	*kinds, f.Season.WeightClasses = nil, nil
	if base := own.text("preset"); base != "" {
		if f.Season, err = layPreset(f.Season, base); err != nil {
			own.fail("preset", err.Error())
		}
	}
	f.Season, err = f.Season.With(doc)
	if f.kindsLeftOut = *kinds == nil; f.kindsLeftOut {
		*kinds = entry.Kinds()
	}
	if f.classesLeftOut = f.Season.WeightClasses == nil; f.classesLeftOut {
		f.Season.WeightClasses = defaultWeightClasses()
	}
	if err == nil {
		err = f.Season.Validate()
	}
	return f, locate(name, string(userfile.Text(data)), errors.Join(append(own.problems, err)...))
}

// CheckSecret refuses a board that is to be both shown and hidden.
func (f SeasonFile) CheckSecret() error {
	for _, secret := range f.HiddenBoards {
		if slices.ContainsFunc(f.Boards, func(board string) bool { return strings.EqualFold(board, secret) }) {
			return form.Problem{Key: "hidden_boards", Cause: fmt.Sprintf("%s is in boards too, so it would not be secret; list it in one of them", secret)}
		}
	}
	return nil
}

func decodeTOML(name string, data []byte) (map[string]any, error) {
	var tables map[string]userfile.Table
	err := userfile.TOML(name, data, &tables)
	doc := map[string]any{}
	for key, table := range tables {
		doc[key] = table.Value
	}
	return doc, err
}

func layPreset(season Season, name string) (Season, error) {
	text, err := manifests.Preset(name)
	if err != nil {
		return season, err
	}
	doc, err := decodeTOML(name, text)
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
	o.problems = append(o.problems, form.Problem{Key: key, Cause: cause})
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

// locate puts the file's name, and the key's line if it is written there, before each mistake.
func locate(name, text string, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		placed := lo.Map(joined.Unwrap(), func(one error, _ int) error { return locate(name, text, one) })
		return errors.Join(placed...)
	}
	if err == nil {
		return nil
	}
	if setting, ok := errors.AsType[form.Problem](err); ok {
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

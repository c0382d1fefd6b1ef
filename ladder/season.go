package ladder

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/ladder/internal/form"
)

// A Season is what an organiser decides about one competition in one game.
// Start from [DefaultSeason]. Its JSON form is what the API takes.
type Season struct {
	Name               string        `json:"name" doc:"Shown as typed, in any script. It never changes."`
	Slug               string        `json:"slug,omitempty" doc:"Its address, which never changes. Absent means that it is derived from the name."`
	Description        string        `json:"description,omitempty"` // shown on the season's page
	Timezone           string        `json:"timezone" doc:"An IANA name, such as Europe/Oslo. Times without an offset are in this zone, and pages show them in it."`
	SubmissionsOpenAt  time.Time     `json:"submissions_open_at,omitzero" doc:"Inclusive. Absent means at once."`
	SubmissionsCloseAt time.Time     `json:"submissions_close_at,omitzero" deadline:"true" doc:"Exclusive. A bare date is the end of that day."`
	Visibility         string        `json:"visibility" enum:"public,private" doc:"A private season is seen only by its participants and admins."`
	Entry              string        `json:"entry" enum:"open,restricted" doc:"Only participants may submit to a restricted season. A private one is always restricted."`
	Providers          []string      `json:"providers,omitempty" doc:"Whoever submits must have one of these ways to sign in: password, or a configured provider. Absent means any."`
	Rules              Rules         `json:"rules"`          // how it is played and ranked
	WeightClasses      []WeightClass `json:"weight_classes"` // from the lightest to the heaviest
	Fill               Fill          `json:"fill"`           // what idle workers do
}

// Fill uses idle workers to bring every version up to a number of matches.
type Fill struct {
	Enabled  bool `json:"enabled"`                            // false leaves idle workers idle
	Games    int  `json:"games" minimum:"1" maximum:"100000"` // the matches that each version is brought to
	Headroom int  `json:"headroom" minimum:"0" maximum:"1000" doc:"Match slots left free for new entries."`
}

// DefaultSeason returns a public, open season that lacks only a name and a window.
func DefaultSeason() Season {
	return Season{
		Timezone:      "UTC",
		Visibility:    "public",
		Entry:         "open",
		Rules:         defaultRules(),
		WeightClasses: defaultWeightClasses(),
		Fill:          Fill{Games: 100},
	}
}

// With returns s with the keys of doc, a decoded TOML or JSON table, laid over
// it. A list replaces the list, and a null or a rule block with "enabled": false
// restores the default. The error has a line for each mistake.
// The result may still be incomplete: see [Season.Validate].
func (s Season) With(doc map[string]any) (Season, error) {
	for key, value := range doc { // The zone comes first, since times are read in it.
		if name, _ := value.(string); strings.EqualFold(key, "timezone") {
			s.Timezone = strings.TrimSpace(name)
		}
	}
	zone, err := loadZone(s.Timezone)
	problems := form.Fill(&s, doc, form.Options{Refused: refusedKeys, Defaults: DefaultSeason(), Zone: zone})
	if s.Timezone = zone.String(); err != nil {
		problems = append(problems, form.Problem{Key: "timezone", Cause: err.Error()})
	}
	if s.Visibility == "private" {
		s.Entry = "restricted"
	}
	return s, errors.Join(problems...)
}

// Validate reports whether the season can be run. The error has a line for each
// mistake, which starts with its key, such as "rules.pairing.burst".
func (s Season) Validate() error {
	if err := s.checkRanges(); err != nil {
		return err
	}
	var errs []error
	check := func(ok bool, key, format string, args ...any) {
		if !ok {
			errs = append(errs, form.Problem{Key: key, Cause: fmt.Sprintf(format, args...)})
		}
	}
	check(strings.TrimSpace(s.Name) != "", "name", "is missing")
	check(s.Slug == "" || naming.IsSlug(s.Slug), "slug", "has at most %d of a-z and 0-9, with single hyphens between them, as in %q",
		naming.MaxSlug, naming.Slug(s.Slug, "spring-2030"))
	check(utf8.RuneCountInString(s.Name) <= 80, "name", "is longer than 80 characters")
	check(!strings.ContainsFunc(s.Name, unicode.IsControl), "name", "must be one line")
	check(utf8.RuneCountInString(s.Description) <= 10_000, "description", "is longer than 10,000 characters")
	check(!s.SubmissionsCloseAt.IsZero(), "submissions_close_at", "is missing")
	check(s.SubmissionsCloseAt.IsZero() || s.SubmissionsCloseAt.After(s.SubmissionsOpenAt),
		"submissions_close_at", "must be after submissions_open_at")
	check(s.Visibility != "private" || s.Entry == "restricted", "entry", "must be restricted in a private season")

	check(len(s.WeightClasses) > 0, "weight_classes", "needs at least one class")
	var names []string
	for i, class := range s.WeightClasses {
		key := fmt.Sprintf("weight_classes[%d]", i)
		check(!slices.Contains(names, class.Class), key+".class", "%s is listed twice", class.Class)
		check(i == 0 || class.MaxBytes > s.WeightClasses[i-1].MaxBytes, key+".max_bytes", "must be above the class before it")
		names = append(names, class.Class)
	}
	for _, name := range s.Rules.Classes.Allow {
		check(slices.Contains(names, name), "rules.classes.allow", "%s is not in weight_classes", name)
	}

	graph := s.Rules.Graph
	check(len(s.Rules.Entries.Kinds) > 0, "rules.entries.kinds", "needs at least one kind")
	check(graph.OpsetMax == 0 || graph.OpsetMin <= graph.OpsetMax, "rules.graph.opset_max", "is below opset_min")
	check(graph.OpAllowlist == nil || len(graph.OpAllowlist) > 0, "rules.graph.op_allowlist", "is empty; leave it out to allow every operator")
	check(s.Rules.Classes.Allow == nil || len(s.Rules.Classes.Allow) > 0, "rules.classes.allow", "is empty; leave it out to offer every class")
	return errors.Join(errs...)
}

// checkRanges holds a value built in Go to the bounds of one that was read.
func (s Season) checkRanges() error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	var doc map[string]any
	if err := userfile.JSON("season", data, &doc); err != nil {
		return err
	}
	_, err = DefaultSeason().With(doc)
	return err
}

// A WeightClass groups entries by the bytes of their files. An entry belongs to
// the first class of its season that it fits.
type WeightClass struct {
	Class           string `json:"class" enum:"nano,micro,mini,small,large"` // the class's name
	MaxBytes        int64  `json:"max_bytes" minimum:"1" maximum:"67108864"` // the most that an entry's files may weigh together
	MaxWork         int64  `json:"max_work,omitempty" minimum:"1" maximum:"600000000000" doc:"Caps a turn's work or fuel, below what turn_ms buys. A kind with a longer turn gets a cap that is as many times higher."`
	MemoryFlatBytes int64  `json:"memory_flat_bytes,omitempty" minimum:"0" maximum:"262144" doc:"Bytes that a model may carry from turn to turn."`
	MemoryCellBytes int64  `json:"memory_cell_bytes,omitempty" minimum:"0" maximum:"16" doc:"Further bytes for each cell of the board."`
}

// defaultWeightClasses returns the five classes with no cap on work, and with the
// most memory that a class may allow.
func defaultWeightClasses() []WeightClass {
	classes := classesWithoutMemory()
	for i := range classes {
		classes[i].MemoryFlatBytes, classes[i].MemoryCellBytes = 256<<10, 16
	}
	return classes
}

// classesWithoutMemory are TinyBrains' classes, which older seasons have too.
func classesWithoutMemory() []WeightClass {
	return []WeightClass{
		{Class: "nano", MaxBytes: 16 << 10},
		{Class: "micro", MaxBytes: 128 << 10},
		{Class: "mini", MaxBytes: 1 << 20},
		{Class: "small", MaxBytes: 8 << 20},
		{Class: "large", MaxBytes: 64 << 20},
	}
}

package arcade

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rung-ladder/rung/internal/schema"
)

// DocumentSchema is the JSON Schema of a game document.
//
//go:embed document.schema.json
var DocumentSchema string

const maxDocumentBytes = 120_000

var (
	documentSchema = sync.OnceValues(func() (*schema.Schema, error) { return compileSchema([]byte(DocumentSchema)) })
	thumbnailForm  = regexp.MustCompile(`^(https://[^\s"<>]+|data:image/(png|jpeg|webp);base64,[A-Za-z0-9+/]+=*)$`)
)

// ParseDocument checks a game document and fills in its defaults. It fails
// with a [*Problem] that lists the mistakes.
func ParseDocument(text []byte) (Document, error) {
	var d Document
	rules, err := documentSchema()
	if err != nil {
		return d, err
	}
	text, err = Canonical(text) // 3.0 is an integer, and key order must not reach the digest.
	if err != nil {
		return d, Invalid(Violation{"body", "invalid_json", err.Error()})
	}
	if err := validate(rules, text); err != nil {
		return d, err
	}
	if err := json.Unmarshal(text, &d); err != nil {
		return d, Invalid(Violation{"body", "invalid_json", err.Error()})
	}
	d.fillDefaults()

	var found violations
	found.checkCommon(&d)
	if !d.IsGrid() {
		found.unless(len(text) <= maxDocumentBytes, "body", "is %d bytes; the most is %d", len(text), maxDocumentBytes)
		found.checkFiles(&d)
		found.checkPlay(d.Play)
	}
	if len(found) > 0 {
		return d, Invalid(found...)
	}
	return d, nil
}

// CheckConfiguration judges a match's configuration by the document's own
// schema, if it has one.
func (d *Document) CheckConfiguration(configuration []byte) error {
	if d.ConfigurationSchema == nil {
		return nil
	}
	rules, err := compileSchema(d.ConfigurationSchema)
	if err != nil {
		return err
	}
	// The game reads its numbers as floats, and the schema would work 1e999999 out exactly.
	if configuration, err = Canonical(configuration); err != nil {
		return Invalid(Violation{"configuration", "invalid_json", err.Error()})
	}
	return validate(rules, configuration, "configuration")
}

func (d *Document) fillDefaults() {
	d.Title = strings.TrimSpace(d.Title)
	if d.Distribution != nil {
		d.Distribution = new(d.Terms())
	}
	if p := d.Play; p != nil {
		p.Mode, p.MaxDecisionsPerSecond = cmp.Or(p.Mode, TurnBased), cmp.Or(p.MaxDecisionsPerSecond, 2)
	}
	if r := d.Runtime; r != nil {
		r.TickRate, r.MemoryMiB, r.TimeoutMS = cmp.Or(r.TickRate, 30), cmp.Or(r.MemoryMiB, 16), cmp.Or(r.TimeoutMS, 20)
	}
}

type violations []Violation

func (v *violations) unless(ok bool, field, format string, args ...any) {
	if !ok {
		*v = append(*v, Violation{field, "invalid", fmt.Sprintf(format, args...)})
	}
}

func (v *violations) checkCommon(d *Document) {
	v.unless(d.Title != "", "title", "is blank")
	v.unless(d.Thumbnail == "" || thumbnailForm.MatchString(d.Thumbnail), "thumbnail", "must be an https address, or a PNG, JPEG or WebP data URI")
	terms := d.Terms()
	v.unless(terms.License != "custom" || terms.CustomLicenseURL != "", "distribution.customLicenseUrl", "is needed for a custom licence")
	v.unless(d.WinLength <= d.BoardSize, "winLength", "is more than boardSize")
	if d.ConfigurationSchema != nil {
		_, err := compileSchema(d.ConfigurationSchema)
		v.unless(err == nil, "configurationSchema", "%v", err)
	}
}

func (v *violations) checkFiles(d *Document) {
	seen := map[string]bool{}
	for i, file := range d.Files {
		field := fmt.Sprintf("files.%d.path", i)
		v.unless(fs.ValidPath(file.Path) && file.Path != ".", field, "%q must be relative, with no empty, . or .. part", file.Path)
		v.unless(!seen[file.Path], field, "%q is listed twice", file.Path)
		seen[file.Path] = true
	}
	v.unless(seen[d.EntryFile] && path.Ext(d.EntryFile) == ".html", "entryFile", "%q must be one of the files, and end in .html", d.EntryFile)
	if d.Runtime != nil {
		v.unless(seen[d.Runtime.EntryFile], "runtime.entryFile", "%q is not one of the files", d.Runtime.EntryFile)
	}
}

func (v *violations) checkPlay(p *Play) {
	if p == nil {
		return
	}
	v.unless(p.Seats.Min <= p.Seats.Default && p.Seats.Default <= p.Seats.Max, "play.seats", "needs min ≤ default ≤ max")
	total, seen := 0, map[string]bool{}
	for i, role := range p.Roles {
		v.unless(!seen[role.ID], fmt.Sprintf("play.roles.%d.id", i), "%q is listed twice", role.ID)
		total, seen[role.ID] = total+role.Count, true
	}
	v.unless(p.Roles == nil || total == p.Seats.Default, "play.roles", "have %d seats, but seats.default is %d", total, p.Seats.Default)
}

func compileSchema(text []byte) (*schema.Schema, error) {
	return schema.Compile("urn:arcade:schema", text)
}

func validate(rules *schema.Schema, text []byte, root ...string) error {
	mistakes, err := rules.Check(text)
	if len(mistakes) == 0 {
		return err
	}
	found := make([]Violation, len(mistakes))
	for i, mistake := range mistakes {
		field := cmp.Or(strings.Join(slices.Concat(root, mistake.Path), "."), "body")
		found[i] = Violation{field, "invalid", fmt.Sprintf("%.300s", mistake.Cause)}
	}
	slices.SortStableFunc(found, func(a, b Violation) int { return cmp.Compare(a.Field, b.Field) })
	return Invalid(found...)
}

package site_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func (c *campus) testRemovingBoards(t *testing.T) {
	boards := adminOf(c.open) + "/boards"
	if offered := c.get(t, "teacher", boards).find(t, `/boards/([^/"]+)/remove`); !slices.Equal(offered, []string{"bad"}) {
		t.Errorf("the boards that can be removed: %q", offered)
	}
	c.post(t, "teacher", boards+"/duel-2p/remove").want(t, 409, "out of play instead")
	c.post(t, "ada", boards+"/bad/remove").want(t, 403)
	c.post(t, "teacher", boards+"/bad/remove").want(t, 303)
	c.get(t, "teacher", boards).want(t, 200, "/boards/duel-2p").without(t, "/boards/bad")
	c.post(t, "teacher", boards+"/bad/remove").want(t, 404)

	// The game's own boards are offered so that they can be added as they are ticked.
	c.get(t, "teacher", boards).want(t, 200, "Add these").without(t, "-1p")
	fresh := adminOf(c.Season(t, "cycles", map[string]any{"name": "Fresh"}, client.Shipped{}))
	c.get(t, "root", fresh+"/boards").want(t, 200, `-1p">`)
	c.press(t, "root", c.formTo(t, "root", fresh+"/boards", fresh+"/shipped")).want(t, 303)
}

func (c *campus) testVoiding(t *testing.T) {
	matches := c.AwaitMatches(t, c.open, 3)
	page := "/matches/" + matches[slices.IndexFunc(matches, func(m client.Match) bool { return m.Status == "rated" && !m.IsTrial })].MatchID
	c.get(t, "ada", page).without(t, "Void this match")
	c.get(t, "teacher", page).want(t, 200, "Void this match")
	c.post(t, "teacher", adminOf(c.open)+"/void", "matches", c.URL+page+"#turn=3\n", "reason", "a power cut").want(t, 303)
	c.get(t, "teacher", page).want(t, 200, "does not count: a power cut").without(t, "Void this match")
}

func (c *campus) testKeysAndPatch(t *testing.T) {
	ctx, key := t.Context(), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := base64.StdEncoding.EncodeToString(key.Public().(ed25519.PublicKey))
	archive, digest := mendedEngine(t, key)
	c.get(t, "root", "/admin/cartridges").want(t, 200, "rung keygen", "rung cartridge sign", `href="/admin/keys"`)
	c.get(t, "teacher", "/admin/keys").want(t, 403)
	c.post(t, "root", "/admin/cartridges", "bundle=game.tar.gz", string(archive)).want(t, 422)
	c.post(t, "root", "/admin/keys", "key", public+"\r\n", "label", "the author").want(t, 303)
	c.get(t, "root", "/admin/keys").want(t, 200, "the author")
	c.post(t, "root", "/admin/cartridges", "bundle=game.tar.gz", string(archive)).want(t, 303)
	check(c.Admin.AwaitCartridge(ctx, digest))(t)

	offered := c.get(t, "teacher", adminOf(c.open)+"/remedies").find(t, `<option value="(sha256:\w+)"`)
	c.post(t, "teacher", adminOf(c.open)+"/engine", "engine", offered[0], "reason", "a mended rule").want(t, 303)
	if now := check(c.Admin.Season(ctx, c.open))(t).EngineDigest; now != digest {
		t.Errorf("the season is on %s, want %s", now, digest)
	}
	c.get(t, "teacher", adminOf(c.past)+"/remedies").want(t, 200, "keeps its engine")

	retire := c.get(t, "root", "/admin/keys").find(t, `(?s)the author.*?action="([^"]*/retire)"`)[0]
	c.post(t, "root", retire).want(t, 409) // The season's engine has no other signature.
}

// mendedEngine is Light Cycles under another digest, which an empty custom section gives it.
func mendedEngine(t *testing.T, key ed25519.PrivateKey) (archive []byte, engine string) {
	old, files := somatest.Bundle(t, "cycles"), map[string][]byte{}
	for _, name := range old.Files() {
		files[name], _ = old.File(name)
	}
	component := append(slices.Clone(old.Component()), 0, 2, 1, 'x')
	engine = digest.Of(component)
	for name, file := range files {
		if strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".js") {
			files[name] = []byte(strings.ReplaceAll(string(file), old.Digest, engine))
		}
	}
	files["tb-cycles.wasm"] = component
	return check(check(cartridge.New(files))(t).Sign(key).Archive())(t), engine
}

func (c *campus) testAudit(t *testing.T) {
	long, home := strings.Repeat("Long. ", 100)+"The end.", adminOf(c.course)
	c.press(t, "teacher", c.formTo(t, "teacher", home, home).with("settings", func(text string) string {
		return "description = \"" + long + "\"\n" + regexp.MustCompile(`(?m)^description = .*$`).ReplaceAllString(text, "")
	})).want(t, 303)
	c.post(t, "teacher", home+"/people/invite", "roster=class.csv", "handle,name,participant_id\nfay,Fay,s17\n").want(t, 200)
	c.post(t, "teacher", "/versions/"+c.twin.VersionID+"/disqualify", "reason", "a copy").want(t, 303)
	c.post(t, "root", "/admin/users/eve", "role", "admin").want(t, 303)
	c.post(t, "root", "/admin/users/eve", "role", "competitor").want(t, 303)

	tags, spaces := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`\s+`)
	var text string
	for _, path := range []string{"/admin/audit", home + "/audit"} {
		for _, line := range c.get(t, "root", path).find(t, `(?s)<article[^>]*>(.*?)</article>`) {
			text += spaces.ReplaceAllString(tags.ReplaceAllString(line, " "), " ") + "\n"
		}
	}
	for _, want := range []string{
		`season\.change .* description from none to Long\. .* The end\.`,
		`season\.extend ada .* deadline from \d.* to \d`,
		`season\.patch_engine .* from sha256:\w+ to sha256:\w+`,
		`fay \S+ from none to s17`,
		`disqualify rider v1 by bo`,
		`user\.change eve .* role from admin to competitor`,
	} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no line matches %s", want)
		}
	}
	if id := regexp.MustCompile(`.*[0-9a-f]{8}-[0-9a-f]{4}-.*`).FindString(text); id != "" {
		t.Errorf("a line shows an id: %s", id)
	}
	if t.Failed() {
		t.Log(text)
	}
}

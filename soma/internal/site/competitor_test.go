package site_test

import (
	"html"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/docs"
	"github.com/rung-ladder/rung/soma/client"
)

// without fails if the page has any of the texts.
func (a answer) without(t *testing.T, texts ...string) answer {
	t.Helper()
	for _, text := range texts {
		if body := html.UnescapeString(a.body); strings.Contains(body, text) {
			at := strings.Index(body, text)
			t.Errorf("%q should not be in: %.300s", text, body[max(0, at-150):])
		}
	}
	return a
}

// find returns the first group of each match of a pattern, of which there must be some.
func (a answer) find(t *testing.T, pattern string) (groups []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(html.UnescapeString(a.body), -1) {
		groups = append(groups, match[1])
	}
	if len(groups) == 0 {
		t.Fatalf("nothing matches %s in: %.2000s", pattern, a.body[max(0, strings.Index(a.body, "<main")):])
	}
	return groups
}

const matchRows = `(?s)<li data-key="(.*?)</li>`

func (c *campus) testPreselection(t *testing.T) {
	c.get(t, "ada", "/submit").want(t, 200, `name="season" value="course"`, `name="game" value="reversi"`, "Your deadline is", "--season reversi/course")
	c.get(t, "ada", "/submit?game=cycles").want(t, 200, `name="season" value="open"`, "anyone can watch")
	c.get(t, "eve", "/submit").want(t, 200, `name="season" value="open"`).without(t, "Course")
	// Late work, and work for a closed season, must not land in a public one.
	c.get(t, "bo", "/submit").want(t, 200, "Course takes no entry from you now", "deadline").without(t, "Send it")
	c.get(t, "ada", "/submit?game=cycles&season=past").want(t, 200, "Past takes no entry").without(t, "Send it")
}

func (c *campus) testBelonging(t *testing.T) {
	c.get(t, "ada", "/me").want(t, 200, "/games/reversi/seasons/course", "your deadline", "Submit to it")
	c.get(t, "bo", "/me").want(t, 200, "/games/reversi/seasons/course").without(t, "Submit to it", "has invited you")
	c.get(t, "cy", "/me").want(t, 200, "The Crew", "has invited you", "Accept").without(t, "Course")
}

func (c *campus) testManual(t *testing.T) {
	c.get(t, "", "/submit").want(t, 200, `href="/docs"`, `href="/docs/models"`, `href="/docs/programs"`)
	c.get(t, "", "/docs").want(t, 200, "go install ./cmd/rung", "rung login "+c.URL)
	c.get(t, "", "/docs/models").want(t, 200, "<table>", "MANIFEST_INVALID")
	chapters, _ := fs.Glob(docs.Pages, "*.md")
	for i, name := range chapters {
		chapters[i] = `href="/docs/` + strings.TrimSuffix(name, ".md") + `"`
	}
	c.get(t, "", "/docs").want(t, 200, chapters...)
	c.get(t, "", "/docs/docs.go").want(t, 404)
}

func (c *campus) testFilters(t *testing.T) {
	c.get(t, "", "/matches?owner=adda").want(t, 200, "Nobody has the handle “adda”", `value="adda"`).without(t, "<li data-key")
	c.get(t, "", "/matches?game=cycles").want(t, 200, `<option value="`+c.playing.ModelID+`">rider · ada`, `<option value="`+c.twin.ModelID+`">rider · bo`)
	for _, filter := range []string{"owner=@BO", "model=" + c.twin.ModelID} {
		for _, row := range c.get(t, "", "/matches?"+filter).want(t, 200).find(t, matchRows) {
			if !strings.Contains(row, ">bo<") {
				t.Errorf("%s lists a match without bo: %s", filter, row)
			}
		}
	}
	// An entry that was chosen before its owner was changed gives way.
	c.get(t, "", "/matches?owner=ada&model="+c.twin.ModelID).want(t, 200, "<li data-key").without(t, "rider · bo")
}

func (c *campus) testRows(t *testing.T) {
	met := c.get(t, "", "/matches?model="+c.playing.ModelID+"&vs="+c.twin.ModelID).find(t, matchRows)[0]
	if !regexp.MustCompile(`(?s)subject">[^/]*/i><span class="clip">rider</span><small class="clip">ada<`).MatchString(met) || !strings.Contains(met, ">bo<") {
		t.Errorf("the two riders are not told apart: %s", met)
	}
	// Its only match is its trial.
	c.get(t, "ada", "/entries/"+c.forfeited.ModelID).want(t, 200, "0–0–0", "No matches").without(t, c.forfeited.Trial.MatchID)
	all := c.get(t, "ada", "/entries/"+c.finished.ModelID+"?season=past")
	c.get(t, "ada", all.find(t, `href="([^"]*)">All of them`)[0]).want(t, 200, "<li data-key").without(t, `class="tag">trial`)
	c.get(t, "ada", "/matches?trial=true&model="+c.finished.ModelID).want(t, 200, c.finished.Trial.MatchID)
}

func (c *campus) testTurns(t *testing.T) {
	onVersion := c.get(t, "ada", "/versions/"+c.forfeited.VersionID).find(t, `last strike was on turn (\d+)`)[0]
	onMatch := c.get(t, "ada", "/matches/"+c.forfeited.Trial.MatchID).find(t, `href="#turn=(\d+)"`)
	// It answers on turn 0, and is struck on the next three.
	if strings.Join(onMatch, " ") != "1 2 3" || onVersion != "3" {
		t.Errorf("the match's page has strikes on turns %v, and the version's has the last on turn %s", onMatch, onVersion)
	}
}

func (c *campus) testDeletedOwner(t *testing.T) {
	match := check(c.Admin.Matches(t.Context(), client.MatchQuery{Version: c.orphan.VersionID}))(t).Matches[0]
	for _, path := range []string{"/entries/" + c.orphan.ModelID, "/matches/" + match.MatchID, adminOf(c.open) + "/entries"} {
		c.get(t, "teacher", path).want(t, 200, "deleted account").without(t, "/users/deleted-")
	}
	for _, row := range c.get(t, "teacher", adminOf(c.course)+"/people").find(t, `(?s)<tr>(.*?)</tr>`) {
		if strings.Contains(row, "invited") {
			t.Errorf("all have joined or left, but: %s", row)
		}
	}
}

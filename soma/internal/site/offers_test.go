package site_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A form is one that a page offers, filled in as a user would.
type form struct {
	page, action string
	// key tells it from the other forms of the site.
	key string
	// pairs are what [world.post] takes.
	pairs []string
	// typed is true if the user has something to give or tick, which may be what is refused.
	typed bool
}

func attribute(node *html.Node, name string) (value string, has bool) {
	for _, attr := range node.Attr {
		if attr.Key == name {
			return attr.Val, true
		}
	}
	return "", false
}

func formsOf(t *testing.T, page, body string) (forms []form) {
	for node := range check(html.Parse(strings.NewReader(body)))(t).Descendants() {
		if method, _ := attribute(node, "method"); node.Data != "form" || method != "post" {
			continue
		}
		action, _ := attribute(node, "action")
		f := form{page: page, action: cmp.Or(action, page)}
		f.key = f.action
		for field := range node.Descendants() {
			f.fill(field)
		}
		forms = append(forms, f)
	}
	return forms
}

// toType holds a value for each kind or name of field that will not take any word.
var toType = map[string]string{
	"datetime-local": "2099-01-01T12:00", "password": somatest.Password, "number": "2", "handles": "eve", "participant": "bo", "handle": "newcomer",
}

var toUpload = map[string][]string{
	"files":  {"files=bot.wasm", string(bottest.Bot{Answer: straightOn, Log: "offered"}.Wasm())},
	"boards": {"boards=offered.json", string(lanes("offered", 12))},
	"roster": {"roster=class.csv", "handle,name\noffered,Offered\n"},
	"bundle": {"bundle=game.tar.gz", "no archive"},
}

func (f *form) fill(field *html.Node) {
	name, _ := attribute(field, "name")
	kind, _ := attribute(field, "type")
	value, _ := attribute(field, "value")
	_, required := attribute(field, "required")
	_, checked := attribute(field, "checked")
	switch {
	case name == "":
		return
	case (kind == "checkbox" || kind == "radio") && !checked:
		f.typed = true
		return
	case kind == "file":
		f.typed, f.pairs = true, append(f.pairs, toUpload[name]...)
		return
	case kind == "hidden":
		f.key += " " + name + "=" + value
	case kind == "checkbox":
		value = cmp.Or(value, "on")
	case field.Data == "select":
		value = chosenOption(field)
	case field.Data == "textarea" && field.FirstChild != nil:
		value = field.FirstChild.Data
	case value == "" && (required || kind == "password"):
		f.typed, value = true, cmp.Or(toType[name], toType[kind], "typed")
	case value == "":
		f.typed = true
	}
	f.pairs = append(f.pairs, name, value)
}

func chosenOption(list *html.Node) (chosen string) {
	first := true
	for option := range list.Descendants() {
		if _, selected := attribute(option, "selected"); option.Data == "option" && (first || selected) {
			value, has := attribute(option, "value")
			if !has {
				value = option.FirstChild.Data
			}
			chosen, first = value, false
		}
	}
	return chosen
}

// with returns the form with one field edited.
func (f form) with(name string, edit func(string) string) form {
	f.pairs = slices.Clone(f.pairs)
	at := slices.Index(f.pairs, name) + 1
	f.pairs[at] = edit(f.pairs[at])
	return f
}

func (w *world) formTo(t *testing.T, who, page, action string) form {
	forms := formsOf(t, page, w.get(t, who, page).body)
	return forms[slices.IndexFunc(forms, func(f form) bool { return f.action == action })]
}

func (w *world) press(t *testing.T, who string, f form) answer {
	return w.post(t, who, f.action, f.pairs...)
}

var (
	refusalOnPage = regexp.MustCompile(`class="eyebrow">\d+ · (\w+)</p>(?s:.*?)</div>`)
	// whateverIsTyped matches the refusals that come from the caller's standing or the season's state.
	whateverIsTyped = regexp.MustCompile(`^(season_(closed|closing|not_open)|finals_|forbidden)`)
	withoutForms    = regexp.MustCompile(`^/(v1|static|cartridges|viewer|docs|openapi|leaderboard\?|matches\?|sign..\?)|/docs/|page.html`)
	// takesAway matches the forms after which there is less to press.
	takesAway = regexp.MustCompile(`/(close|demote|delete|remove|withdraw|disqualify|conduct|signout)\b|suspended=|retired=`)
)

// testOffers presses every button that each kind of user is shown.
func (c *campus) testOffers(t *testing.T) {
	pressed := 0
	for _, who := range []string{"", "eve", "cy", "bo", "ada", "teacher", "root"} {
		for _, f := range c.offers(t, who) {
			if f.action == "/signout" || strings.HasSuffix(f.action, "/close") && who != "root" {
				continue // Later buttons need the session, and the season.
			}
			// An earlier button may have taken this one away.
			now := formsOf(t, f.page, c.get(t, who, f.page).body)
			at := slices.IndexFunc(now, func(g form) bool { return g.key == f.key })
			if at < 0 {
				continue
			}
			pressed++
			if fault := misleading(now[at], c.press(t, who, now[at])); fault != "" {
				t.Errorf("%s offers %q %s, which ends in %s", f.page, who, f.key, fault)
			}
		}
	}
	if pressed < 60 {
		t.Errorf("only %d buttons were found", pressed)
	}
}

// offers returns each form that a user can reach, once.
func (c *campus) offers(t *testing.T, who string) []form {
	pages := c.crawl(t, who, withoutForms)
	for _, v := range []client.Version{c.playing, c.finished, c.forfeited, c.twin, c.orphan} {
		for _, path := range []string{"/versions/" + v.VersionID, "/entries/" + v.ModelID} {
			pages[path] = c.get(t, who, path).body
		}
	}
	var first, last []form
	seen := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		for _, f := range formsOf(t, path, pages[path]) {
			switch {
			case seen[f.key]:
			case takesAway.MatchString(f.key):
				last = append(last, f)
			default:
				first = append(first, f)
			}
			seen[f.key] = true
		}
	}
	return append(first, last...)
}

// misleading returns the refusal of a form that should not have been offered.
func misleading(f form, got answer) string {
	if got.status < http.StatusBadRequest {
		return ""
	}
	refusal := refusalOnPage.FindStringSubmatch(got.body)
	if refusal == nil {
		return fmt.Sprint(got.status)
	}
	if f.action == "/signin/operator" { // What was typed is not the admin's token.
		return ""
	}
	code := refusal[1]
	barred := got.status == http.StatusForbidden || whateverIsTyped.MatchString(code) || f.action == "/submit" && code == "not_a_participant"
	if f.typed && !barred && got.status < http.StatusInternalServerError {
		return ""
	}
	return strings.Join(strings.Fields(refusal[0]), " ")
}

package site_test

import (
	"bytes"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes one request as a browser with no JavaScript would, and follows no redirect.
func (w *world) send(t *testing.T, who, method, path, contentType string, body io.Reader) answer {
	t.Helper()
	request := check(http.NewRequestWithContext(t.Context(), method, w.URL+path, body))(t)
	request.Header.Set("Content-Type", contentType)
	request.AddCookie(&http.Cookie{Name: client.SessionCookie, Value: w.tokens[who]})
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(check(io.ReadAll(response.Body))(t))}
}

func (w *world) get(t *testing.T, who, path string) answer {
	t.Helper()
	return w.send(t, who, http.MethodGet, path, "", nil)
}

// post sends names and values. A name of the form "field=file.ext" is a file.
func (w *world) post(t *testing.T, who, path string, pairs ...string) answer {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for pair := range slices.Chunk(pairs, 2) {
		if field, file, isFile := strings.Cut(pair[0], "="); isFile {
			check(io.WriteString(check(form.CreateFormFile(field, file))(t), pair[1]))(t)
		} else {
			check(0, form.WriteField(field, pair[1]))(t)
		}
	}
	check(0, form.Close())(t)
	return w.send(t, who, http.MethodPost, path, form.FormDataContentType(), &body)
}

func (a answer) want(t *testing.T, status int, texts ...string) answer {
	t.Helper()
	_, main, _ := strings.Cut(a.body, "<main")
	if a.status != status {
		t.Errorf("got %d, want %d: %.600s", a.status, status, main)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(a.body)+a.header.Get("Location"), text) {
			t.Errorf("%q is missing from: %.600s", text, main)
		}
	}
	return a
}

var (
	links = regexp.MustCompile(`(?:href|src|data-page|data-module|data-replay|data-frames|data-component)="(/[^"]*)"`)
	ids   = regexp.MustCompile(`[0-9a-f-]{36}|(cursor|next)=[^&]*`)
)

// crawl follows every link from the home page, though only a few of each shape, and returns the pages by address.
// It passes over the links that any of avoid matches.
func (w *world) crawl(t *testing.T, who string, avoid ...*regexp.Regexp) map[string]string {
	const perShape = 3
	pages, seen, shapes := map[string]string{}, map[string]bool{"/": true}, map[string]int{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		got := w.get(t, who, queue[0])
		if to := got.header.Get("Location"); who == "" && strings.HasPrefix(to, "/signin") {
			continue
		}
		if got.status != http.StatusOK {
			t.Errorf("%s as %q: %d %.300s", queue[0], who, got.status, got.body[max(0, strings.Index(got.body, "<main")):])
		}
		if !strings.Contains(got.header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
			continue // A file, or the viewer's frame.
		}
		pages[queue[0]] = got.body
		for _, match := range links.FindAllStringSubmatch(got.body, -1) {
			link := html.UnescapeString(match[1])
			shape := ids.ReplaceAllString(link, "ID")
			avoided := slices.ContainsFunc(avoid, func(pattern *regexp.Regexp) bool { return pattern.MatchString(link) })
			if !avoided && !seen[link] && shapes[shape] < perShape {
				seen[link], shapes[shape], queue = true, shapes[shape]+1, append(queue, link)
			}
		}
	}
	return pages
}

func TestSite(t *testing.T) {
	w := newWorld(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"every link works and users' text stays text", w.testLinks},
		{"pages show no more than the API", w.testAccess},
		{"bad addresses", w.testBadAddresses},
		{"cartridges' files", w.testCartridgeFiles},
		{"signing in", w.testSignIn},
		{"an account", w.testAccount},
		{"submitting", w.testSubmit},
		{"another runtime", w.testRuntimes},
		{"running a season", w.testSeason},
	} {
		t.Run(test.name, test.run)
	}
}

func (w *world) testLinks(t *testing.T) {
	var all strings.Builder
	for who := range w.tokens {
		for address, page := range w.crawl(t, who) {
			if strings.Contains(page, markup) || strings.Contains(page, "javascript:") || strings.Contains(page, "no value") || strings.Contains(page, "%!") {
				t.Errorf("%s as %q holds raw markup or a template's mistake", address, who)
			}
			all.WriteString(page)
		}
	}
	for _, word := range planted {
		if !strings.Contains(all.String(), word+html.EscapeString(markup)) {
			t.Errorf("no page shows the text that starts with %q", word)
		}
	}
}

func (w *world) testAccess(t *testing.T) {
	admin := "/admin/seasons/" + w.season.String()
	for _, path := range []string{"/admin", "/admin/cartridges", "/admin/runtimes", "/admin/users", "/admin/workers", "/admin/queue", "/admin/audit", admin, admin + "/boards", admin + "/people"} {
		w.get(t, "", path).want(t, 303, "/signin?next="+url.QueryEscape(path))
		w.get(t, "ada", path).want(t, 403)
	}
	w.post(t, "ada", admin+"/close").want(t, 403)
	w.post(t, "ada", admin+"/boards", "boards=x.json", string(lanes("x", 12))).want(t, 403)

	match := w.AwaitMatches(t, w.season, 1)[0]
	seat := slices.IndexFunc(match.Players, func(p client.Player) bool { return p.Owner == "ada" })
	log := "/matches/" + match.MatchID + "/logs/" + string(rune('0'+seat))
	w.get(t, "ada", "/matches/"+match.MatchID).want(t, 200, log, "bad action", "rung verify")
	w.tokens["eve"] = check(w.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: "eve", Password: somatest.Password}}))(t).Token
	w.get(t, "eve", log).want(t, 404)

	w.Season(t, "cycles", map[string]any{"name": "Secret", "visibility": "private"}, client.Shipped{})
	w.get(t, "root", "/games/cycles/seasons/secret").want(t, 200)
	w.get(t, "eve", "/leaderboard?season=secret").want(t, 404)
	for address, page := range w.crawl(t, "eve") {
		if strings.Contains(page, "Secret") {
			t.Errorf("%s tells of a private season", address)
		}
	}
}

func (w *world) testBadAddresses(t *testing.T) {
	for _, path := range []string{
		"/nothing", "/games/%00", "/games/cycles/docs/..%2Fcartridge.json", "/games/cycles/seasons/none", "/matches/1", "/matches/1/logs/-1",
		"/matches?sort=" + url.QueryEscape(markup), "/matches?cursor=%ff", "/matches?model=1", "/matches?owner=%00", "/matches?a=%zz", "/entries/%ff",
		"/leaderboard?ladder=huge", "/leaderboard?game=none", "/users/nobody", "/versions/1", "/join", "/cartridges/none/viz.js", "/cartridges/cycles/00/viz/viz.js",
	} {
		if got := w.get(t, "root", path); got.status < 400 || got.status >= 500 || !strings.Contains(got.body, "<h1>") || strings.Contains(got.body, markup) {
			t.Errorf("%s: got %d, want a page that refuses", path, got.status)
		}
	}
}

func (w *world) testCartridgeFiles(t *testing.T) {
	module := w.get(t, "", "/cartridges/cycles/viz.js").want(t, 302).header.Get("Location")
	root := strings.TrimSuffix(module, "viz/viz.js")
	bundle := somatest.Bundle(t, "cycles")
	for _, name := range []string{"viz/viz.js", "tb-cycles.wasm"} {
		got := w.get(t, "", root+name).want(t, 200)
		if want, _ := bundle.File(name); got.body != string(want) || got.header.Get("Access-Control-Allow-Origin") != "*" ||
			!strings.HasPrefix(got.header.Get("Content-Security-Policy"), "sandbox;") {
			t.Errorf("%s: wrong bytes, or these headers: %v", name, got.header)
		}
	}
	w.get(t, "", root+"cartridge.json").want(t, 404)
}

func (w *world) testSignIn(t *testing.T) {
	w.post(t, "", "/signin", "handle", "ada", "password", "wrong").want(t, 401, "Go back")
	for next, want := range map[string]string{
		"": "/me", "/matches?game=cycles": "/matches?game=cycles",
		"https://example.com": "/", "//example.com": "/", `/\example.com`: "/", "/\t/example.com": "/",
	} {
		got := w.post(t, "", "/signin", "handle", " ada ", "password", somatest.Password, "next", next).want(t, 303)
		if got.header.Get("Location") != want {
			t.Errorf("next=%q leads to %q, want %q", next, got.header.Get("Location"), want)
		}
		w.tokens["again"] = check(http.ParseSetCookie(got.header.Get("Set-Cookie")))(t).Value
	}
	w.post(t, "again", "/signout").want(t, 303)
	w.get(t, "again", "/me").want(t, 303, "/signin")
	w.get(t, "again", "/").want(t, 200, "Sign in")

	w.post(t, "", "/signin/operator", "token", w.tokens["ada"]).want(t, 403)
	link := w.post(t, "", "/signin/operator", "token", w.AdminToken+"\n").want(t, 303).header.Get("Location")
	w.get(t, "", link).want(t, 200, "Choose a password")
}

func (w *world) testAccount(t *testing.T) {
	invitation := w.post(t, "root", "/admin/users", "handle", "bo").want(t, 200).body
	joined := w.post(t, "", "/join", "token", regexp.MustCompile(`token=([\w-]+)`).FindStringSubmatch(invitation)[1], "password", somatest.Password).want(t, 303)
	w.tokens["bo"] = check(http.ParseSetCookie(joined.header.Get("Set-Cookie")))(t).Value

	made := w.post(t, "bo", "/me/tokens", "name", "laptop", "days", "1", "scope", "submit").want(t, 200).body
	secret := regexp.MustCompile(`<pre>(.+)</pre>`).FindStringSubmatch(made)[1]
	holder := client.New(w.URL, client.Options{Token: secret})
	if check(holder.Me(t.Context()))(t).Handle != "bo" || strings.Contains(w.get(t, "bo", "/me/tokens").body, secret) {
		t.Error("the token is not bo's, or is shown twice")
	}
	w.post(t, "bo", regexp.MustCompile(`/me/tokens/.+/revoke`).FindString(made)).want(t, 303)
	if _, err := holder.Me(t.Context()); client.StatusOf(err) != 401 {
		t.Errorf("a revoked token: %v", err)
	}

	w.post(t, "ada", "/me/teams/crew/add", "handle", "bo").want(t, 303)
	w.get(t, "bo", "/me/teams").want(t, 200, "Accept")
	w.post(t, "bo", "/me/teams/crew/add", "handle", "bo").want(t, 303)
	w.get(t, "bo", "/me/teams").want(t, 200, "Leave")
	w.post(t, "bo", "/me/account/password", "current", somatest.Password, "password", "another long password").want(t, 303)
	w.post(t, "bo", "/me/account/delete", "handle", "ada").want(t, 422)
	w.post(t, "bo", "/me/account/delete", "handle", "bo").want(t, 303)
	w.get(t, "", "/users/bo").want(t, 404)
}

func (w *world) testSubmit(t *testing.T) {
	for want, files := range map[string][]string{
		"choose a file first":  {},
		`only "notes.txt"`:     {"files=notes.txt", "x"},
		"has no manifest.json": {"files=Model.ONNX", "x", "files=a.json", "{}", "files=b.json", "{}"},
		"rung pack":            {"files=bot/Cargo.toml", "x", "files=bot/src/main.rs", "x"},
	} {
		typed := []string{"game", "cycles", "season", w.season.Slug, "model", "my name", "note", "my note"}
		w.post(t, "eve", "/submit", append(typed, files...)...).want(t, 422, want, `value="my name"`, `value="my note"`)
	}
	w.post(t, "eve", "/submit", "game", "none", "model", "m", "files=bot.py", "x").want(t, 404, "Go back in your browser")
	w.post(t, "", "/submit", "files=bot.wasm", "x").want(t, 401)
}

func (w *world) testSeason(t *testing.T) {
	w.Worker(t, "second")
	form := []string{"game", "cycles", "name", "Spring", "submissions_open_at", "2099-01-01T09:00", "submissions_close_at", "2099-02-01T23:59", "settings"}
	w.post(t, "root", "/admin/seasons", append(form, "[rules.entries]\r\nmax_per_usr = 1")...).want(t, 422, "max_per_usr")
	w.post(t, "root", "/admin/seasons", append(form, "[rules.entries]\r\nmax_per_user = 1")...).want(t, 303)
	const home = "/admin/seasons/cycles/spring"
	id := client.SeasonID{Game: "cycles", Slug: "spring"}

	// The settings come back as they are shown, with one changed.
	w.post(t, "root", home, w.settingsForm(t, home, "max_per_user = 1", "max_per_user = 3")...).want(t, 303)
	w.post(t, "root", home+"/extend", "until", "2099-03-01T12:00").want(t, 303)
	if season := check(w.Admin.Season(t.Context(), id))(t); season.Rules.Entries.MaxPerUser != 3 || season.SubmissionsCloseAt.Month() != 3 {
		t.Errorf("the season is now %+v", season)
	}

	w.post(t, "root", home+"/boards", "boards=good.json", string(lanes("good", 12)), "boards=bad.json", "{\n,").want(t, 422, "ad.json: ", "The other 1 went through")
	w.post(t, "root", home+"/shipped", "boards", "duel-2p", "baselines", "hugger").want(t, 303)
	w.get(t, "root", home+"/boards").want(t, 200, "/boards/good", "/boards/duel-2p")
	w.post(t, "root", home+"/people/invite", "roster=class.csv", "handle,name\ncy,Cy\n").want(t, 200, "cy\t", "/join?token=")
	w.post(t, "root", home+"/people/add", "handles", "eve", "as", "admin").want(t, 303)
	w.get(t, "eve", home+"/people").want(t, 200)
	w.get(t, "eve", "/admin/seasons/"+w.season.String()).want(t, 403)

	running := "/admin/seasons/" + w.season.String()
	w.post(t, "root", running+"/rounds", "kind", "round", "games", "2", "starts", "").want(t, 303)
	w.post(t, "root", running+"/close").want(t, 303)
	w.DB.Await(t, "the close", func() bool { return check(w.Admin.Season(t.Context(), w.season))(t).State == "closed" })
	w.get(t, "", "/leaderboard?season="+w.season.Slug).want(t, 200, "podium", "Final ratings")
}

func TestAnEmptyLadderSaysSo(t *testing.T) {
	w := &world{Ladder: somatest.Start(t, somatest.Options{NoWorker: true})}
	w.tokens = map[string]string{"root": w.AdminToken}
	pages := w.crawl(t, "")
	for path, want := range map[string]string{"/": "no game here", "/games": "no game here", "/leaderboard": "No season", "/matches": "No match", "/submit": "No season"} {
		if !strings.Contains(pages[path], want) {
			t.Errorf("%s does not say %q", path, want)
		}
	}
	w.get(t, "root", "/admin").want(t, 200, "No seasons")
	w.get(t, "root", "/admin/workers").want(t, 200, "No workers")
}

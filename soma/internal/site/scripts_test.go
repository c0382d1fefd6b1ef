package site_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A scriptCase is a bot of two files, and one that does not parse. The first throws once, and only
// on a board of 13 rows, which admission does not try.
type scriptCase struct {
	kind, main, bot, helper, helperText string
	// thrown is in the log, public in the replay, and unparsed in the refusal of broken.
	thrown, public, broken, unparsed string
}

var scriptCases = []scriptCase{{
	kind: entry.KindPython, main: "bot.py", helper: "lib/moves.py",
	bot:        "from lib.moves import choose\r\n\r\ndef act(view):\r\n    return choose(view)\r\n",
	helperText: "once = [1]\ndef choose(view):\n    if view['size'][0] == 13 and once and once.pop():\n        raise ValueError('my opening book " + markup + "')\n    return ['-']\n",
	thrown:     "moves.py\", line 4, in choose\n    raise ValueError",
	public:     "lib/moves.py:4: ValueError",
	broken:     "def act(view)\n    return []\n", unparsed: "bot.py:1",
}, {
	kind: entry.KindJavaScript, main: "bot.ts", helper: "lib/moves.js",
	bot:        "import { choose } from './lib/moves.js';\nexport function act(view: unknown) { return choose(view); }\n",
	helperText: "let calls = 0;\nexport function choose(view) {\n  if (view.size[0] === 13 && !calls++) throw new Error('my opening book " + markup + "');\n  return ['-'];\n}\n",
	thrown:     "\n    at choose (lib/moves.js:3)",
	public:     "lib/moves.js:3: Error",
	broken:     "\nfunction act(view {}", unparsed: "bot.ts:2",
}}

// scriptSeason has short matches, on a board of 13 rows.
func scriptSeason(t *testing.T, l *somatest.Ladder) client.SeasonID {
	execution := map[string]any{"max_turns": 4, "by_kind": map[string]any{"python": map[string]any{"turn_ms": 450, "bank_ms": 200}}}
	rules := map[string]any{"execution": execution, "pairing": map[string]any{"burst": 2, "steady_cap": 0}}
	id := l.Season(t, "cycles", map[string]any{"rules": rules}, client.Shipped{Baselines: []string{"hugger"}})
	check(l.Admin.UploadBoard(t.Context(), id, lanes("lanes", 13), client.BoardOptions{Enabled: true}))(t)
	return id
}

func TestScriptsFromTheFormToARatedMatch(t *testing.T) {
	w := &world{Ladder: somatest.Start(t, somatest.Options{Games: []string{"cycles"}}), tokens: map[string]string{}}
	w.season = scriptSeason(t, w.Ladder)
	season := w.get(t, "", "/games/cycles/seasons/"+w.season.Slug).want(t, 200, "--lang python", "of Python on a laptop", "--lang javascript")
	season.want(t, 200, "The allowance is 450 ms of work a turn, a bank of 200 ms a match", "In laptop time: A turn buys about 47 ms of Python")
	if strings.Index(season.body, "--lang python") > strings.Index(season.body, "rung new model") {
		t.Error("how to enter does not start with Python")
	}
	for _, c := range scriptCases {
		t.Run(c.kind, func(t *testing.T) { w.testScript(t, c) })
	}
}

func (w *world) testScript(t *testing.T, c scriptCase) {
	ctx, who := t.Context(), "writes-"+c.kind
	user := w.User(t, who)
	w.tokens[who] = check(w.Anonymous.SignIn(ctx, who, somatest.Password))(t).Token
	// A verdict comes with the answer or after it, so the version is taken from the list.
	send := func(files ...string) (v client.Version) {
		w.post(t, who, "/submit", append([]string{"game", "cycles", "season", w.season.Slug, "model", "mine"}, files...)...)
		w.DB.Await(t, "a verdict", func() bool {
			v = check(user.MyVersions(ctx, client.Page{}))(t).Versions[0]
			return v.Decided()
		})
		return v
	}
	broken := send("files="+c.main, c.broken)
	w.get(t, who, "/versions/"+broken.VersionID).want(t, 200, "SYNTAX_ERROR", c.unparsed, "A rejected version is not paired")

	v := send("files=my-bot/"+c.main, c.bot, "files=my-bot/"+c.helper, c.helperText, "files=my-bot/.env", "SECRET=1")
	if v.Status != "active" {
		t.Fatalf("%+v", v)
	}
	home := "/versions/" + v.VersionID
	w.get(t, who, home).want(t, 200, entry.Title(c.kind), c.helper, "Download as .zip", "Read the log of its trial")
	for _, address := range []string{path.Join(home, "files", c.helper), "/matches/" + v.Trial.MatchID + "/logs/0"} {
		if page := w.get(t, who, address).want(t, 200, markup); strings.Contains(page.body, markup) {
			t.Errorf("%s holds raw markup", address)
		}
	}
	w.get(t, who, "/matches/"+v.Trial.MatchID+"/logs/0").want(t, 200, c.thrown)
	w.get(t, who, home).want(t, 200, c.public+": my opening book")
	trial := "/matches/" + v.Trial.MatchID
	w.get(t, "", trial).want(t, 200, "played, unrated")
	for _, address := range []string{trial, "/v1" + trial + "/replay"} {
		if page := w.get(t, "", address).want(t, 200, c.public); strings.Contains(page.body, "opening book") {
			t.Errorf("%s tells a visitor an exception's text", address)
		}
	}
	w.get(t, who, home+"/files/.env").want(t, 404)
	w.get(t, "", home+"/files/"+c.main).want(t, 403)
	if page := w.get(t, "", home).want(t, 200, entry.Title(c.kind)); strings.Contains(page.body, c.helper) {
		t.Error("a visitor is told the names of its files")
	}

	var rated client.MatchList
	w.DB.Await(t, "a rated match", func() bool {
		rated = check(w.Anonymous.Matches(ctx, client.MatchQuery{Kind: c.kind, Trial: "false"}))(t)
		return len(rated.Matches) > 0
	})
	for _, address := range []string{"/leaderboard", "/matches/" + rated.Matches[0].MatchID} {
		w.get(t, "", address).want(t, 200, "· "+entry.Title(c.kind)+" ·")
	}
	w.get(t, "", "/matches?"+url.Values{"kind": {c.kind}}.Encode()).want(t, 200, rated.Matches[0].MatchID)
	w.get(t, "", "/matches?kind=program").want(t, 200, "No match fits")
}

package season_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
)

var (
	students     = []string{"ann", "ben", "cal", "dot", "eve"}
	strangers    = []string{"xan", "yul"}
	people       = slices.Concat(students, strangers)
	studentTeams = []string{"owls", "yaks"}
)

// A term is a private season under random acts. It keeps its own books of the acts
// that were taken, and holds the server's answers against those.
type term struct {
	seasontest.Class
	*rand.Rand
	listed, barred map[string]bool
	// members holds each team's people, and placed the team that the teacher gave a person.
	members  map[string]map[string]bool
	placed   map[string]string
	versions []client.Version
}

func TestWhateverAnyoneDoesInACourse(t *testing.T) {
	const rounds, actsInRound = 3, 40
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := openTerm(t, seed)
			for range rounds {
				for range actsInRound {
					m.act()
				}
				m.checkAll()
			}
			m.Close()
			m.checkAll()
			if len(m.versions) < 5 {
				t.Errorf("only %d uploads were taken", len(m.versions))
			}
		})
	}
}

func openTerm(t *testing.T, seed uint64) *term {
	m := &term{
		Class: seasontest.OpenClass(t, nil), Rand: rand.New(rand.NewPCG(seed, 15)),
		listed: map[string]bool{}, barred: map[string]bool{}, members: map[string]map[string]bool{"reds": {}}, placed: map[string]string{},
	}
	must(m.Admin.Invite(t.Context(), m.ID, []byte("handle\n"+strings.Join(students, "\n"))))
	for _, who := range people {
		m.As(who)
		m.listed[who] = slices.Contains(students, who)
	}
	for i, team := range studentTeams {
		m.Team(team, students[i])
		m.members[team] = map[string]bool{students[i]: true}
	}
	return m
}

func pick[T any](m *term, from []T) T { return from[m.IntN(len(from))] }

// took reports whether an act was taken. It may be refused, but must not fail.
func (m *term) took(act string, err error) bool {
	m.T.Logf("%s: %v", act, err)
	if status := client.StatusOf(err); err != nil && (status < http.StatusBadRequest || status >= http.StatusInternalServerError) {
		m.T.Fatalf("%s: %v", act, err)
	}
	return err == nil
}

func errOf[T any](_ T, err error) error { return err }

func (m *term) act() {
	pick(m, []func(string){
		m.upload, m.upload, m.upload, m.upload, m.join, m.join, m.join, m.leave, m.changeVersion, m.changeVersion, m.teach, m.teach, m.judge,
	})(pick(m, people))
}

func (m *term) upload(who string) {
	owner := pick(m, slices.Concat([]string{"", who}, studentTeams))
	v, err := m.Send(who, owner, pick(m, []string{"hushed-a", "hushed-a", "hushed-b"}))
	if !m.took(who+" uploads for "+owner, err) {
		return
	}
	m.versions = append(m.versions, v)
	if !m.listed[who] || m.barred[who] || !m.belongs(who, v.Owner) {
		m.T.Errorf("%s could enter for %s", who, v.Owner)
	}
}

func (m *term) join(who string) {
	ctx, team := m.T.Context(), pick(m, studentTeams)
	members := slices.Sorted(maps.Keys(m.members[team]))
	if len(members) == 0 || m.members[team][who] || !m.took(who+" is invited to "+team, errOf(m.As(members[0]).AddMember(ctx, team, who))) {
		return
	}
	if m.took(who+" accepts", errOf(m.As(who).AddMember(ctx, team, who))) {
		m.members[team][who] = true
	}
}

func (m *term) leave(who string) {
	team := pick(m, studentTeams)
	if m.took(who+" leaves "+team, m.As(who).RemoveMember(m.T.Context(), team, who)) {
		delete(m.members[team], who)
	}
}

func (m *term) changeVersion(who string) {
	own := slices.DeleteFunc(slices.Clone(m.versions), func(v client.Version) bool { return !m.belongs(who, v.Owner) })
	if len(own) == 0 {
		return
	}
	ctx, user, v := m.T.Context(), m.As(who), pick(m, own)
	switch of := fmt.Sprintf(" %s v%d of %s", v.Model, v.Version, v.Owner); m.IntN(5) {
	case 0:
		m.took(who+" withdraws"+of, errOf(user.Withdraw(ctx, v.VersionID)))
	case 1:
		m.took(who+" unchooses"+of, errOf(user.UnchooseFinal(ctx, v.VersionID)))
	case 2:
		m.took(who+" retires"+of, errOf(user.ChangeModel(ctx, v.ModelID, client.ModelChange{Retired: new(true)})))
		m.took(who+" brings back"+of, errOf(user.ChangeModel(ctx, v.ModelID, client.ModelChange{Retired: new(false)})))
	default:
		m.took(who+" chooses"+of, errOf(user.ChooseFinal(ctx, v.VersionID)))
	}
}

func (m *term) teach(who string) {
	ctx := m.T.Context()
	switch choice := m.IntN(3); {
	case slices.Contains(strangers, who):
		m.took("extending for "+who, errOf(m.Admin.Extend(ctx, m.ID, client.Extension{Owner: who, Until: time.Now().AddDate(0, 1, 0)})))
	case !m.listed[who]:
		m.listed[who] = m.took("listing "+who, errOf(m.Admin.AddParticipants(ctx, m.ID, []string{who})))
	case choice == 0:
		m.took("placing "+who, errOf(m.Admin.Enrol(ctx, m.ID, []byte("handle,team\n"+who+",reds\n"), client.ListOptions{Confirm: true})))
		m.placed[who], m.members["reds"][who] = "reds", true
	default:
		m.listed[who] = !m.took("removing "+who, m.Admin.RemoveParticipants(ctx, m.ID, []string{who}))
		delete(m.placed, who)
		delete(m.members["reds"], who)
	}
}

// judge disqualifies something, or lifts a disqualification.
func (m *term) judge(who string) {
	ctx, order := m.T.Context(), client.NewDisqualification{Participant: who, Reason: "hushed"}
	if inForce := must(m.Admin.Disqualifications(ctx, m.ID)); len(inForce) > m.IntN(3) {
		d := pick(m, inForce)
		check(m.T, m.Admin.Reinstate(ctx, m.ID, d.DisqualificationID))
		m.T.Logf("lifting %+v", d)
		m.barred[d.Owner] = m.barred[d.Owner] && d.Scope != "participant"
		return
	}
	if scope := m.IntN(3); scope > 0 && len(m.versions) > 0 {
		v := pick(m, m.versions)
		order = []client.NewDisqualification{{VersionID: v.VersionID, Reason: "hushed"}, {ModelID: v.ModelID, Reason: "hushed"}}[scope-1]
	}
	if m.took(fmt.Sprintf("disqualifying %+v", order), errOf(m.Admin.AddDisqualification(ctx, m.ID, order))) && order.Participant != "" {
		m.barred[who] = true
	}
}

func (m *term) belongs(who, owner string) bool { return who == owner || m.members[owner][who] }

func (m *term) checkAll() {
	g := m.Gauntlet()
	for i, v := range m.versions {
		m.versions[i] = m.Current(v)
	}
	m.checkMarks(g.Rows)
	m.checkMarksAgree(g)
	m.checkListAgrees(g.Rows)
	m.checkTablesAgree(g.Rows)
	for _, who := range append([]string{""}, people...) {
		if !m.listed[who] {
			m.checkSeesNothing(who)
		}
	}
}

// counting returns, by owner, the version that should be marked.
func (m *term) counting() map[string]client.Version {
	counting := map[string]client.Version{}
	for _, v := range m.versions { // Oldest first.
		if v.Final || v.Status == "active" && !counting[v.Owner].Final {
			counting[v.Owner] = v
		}
	}
	return counting
}

func (m *term) checkMarks(rows []client.GauntletRow) {
	var marked []string
	counting := m.counting()
	for _, row := range rows {
		marked = append(marked, row.Handle)
		var own []client.Version
		for owner, v := range counting {
			if team := m.placed[row.Handle]; owner == team || team == "" && m.belongs(row.Handle, owner) {
				own = append(own, v)
			}
		}
		want, team := client.Version{}, m.placed[row.Handle]
		if len(own) > 0 {
			want = own[0]
		}
		if m.members[want.Owner] != nil {
			team = want.Owner
		}
		switch {
		case len(own) > 1:
			m.T.Errorf("%s stands twice: %+v", row.Handle, own)
		case row.VersionID != want.VersionID, row.Team != team && (team != "" || len(own) > 0):
			m.T.Errorf("%+v should be of the team %q and from %+v", row, team, want)
		case m.barred[row.Handle] && (row.Status != client.MarkDisqualified || row.Points != 0):
			m.T.Errorf("%+v is disqualified", row)
		case !m.barred[row.Handle] && len(own) > 0 && (row.Status != client.MarkPlayed || row.Matches != 1):
			m.T.Errorf("%+v has an entry", row)
		}
	}
	if want := slices.DeleteFunc(slices.Clone(people), func(who string) bool { return !m.listed[who] }); !slices.Equal(marked, want) {
		m.T.Errorf("%v are marked, and %v are listed", marked, want)
	}
}

// sheet reads an export as a map for each row.
func sheet(export []byte) (rows []map[string]string) {
	lines := must(csv.NewReader(bytes.NewReader(bytes.TrimPrefix(export, []byte("\ufeff")))).ReadAll())
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// pageRows returns the rows of a page's first table.
func pageRows(page string) []string {
	_, body, _ := strings.Cut(page, "<tbody")
	body, _, _ = strings.Cut(body, "</tbody>")
	return strings.Split(body, "<tr")[1:]
}

func (m *term) checkMarksAgree(g client.Gauntlet) {
	exported := sheet(must(m.Admin.GauntletCSV(m.T.Context(), m.ID, g.Number)))
	shown := pageRows(m.Visit("admin", fmt.Sprintf("/admin/seasons/%s/gauntlets/%d", m.ID, g.Number)))
	if len(exported) != len(g.Rows) || len(shown) != len(g.Rows) {
		m.T.Fatalf("%d rows of marks, %d exported and %d shown", len(g.Rows), len(exported), len(shown))
	}
	for i, row := range g.Rows {
		points := fmt.Sprintf("%.4f", row.Points)
		for name, want := range map[string]string{"handle": row.Handle, "team": row.Team, "version_id": row.VersionID, "points": points, "status": row.Status, "reason": row.Reason} {
			if exported[i][name] != want {
				m.T.Errorf("%s: %+v is exported as %v", name, row, exported[i])
			}
		}
		seasontest.WantText(m.T, shown[i], row.Handle, row.Team, row.VersionID, points, row.Reason)
	}
}

func (m *term) checkListAgrees(marks []client.GauntletRow) {
	list := must(m.Admin.Participants(m.T.Context(), m.ID))
	if !slices.EqualFunc(list, marks, func(p client.Participant, r client.GauntletRow) bool {
		return p.Handle == r.Handle && p.Team == r.Team && p.Disqualified == m.barred[p.Handle]
	}) {
		m.T.Errorf("the list is %+v, and the marks are %+v", list, marks)
	}
}

// checkTablesAgree compares who is on the table, since ratings move between requests.
func (m *term) checkTablesAgree(marks []client.GauntletRow) {
	var playing, ranked, exported []string
	page := m.Visit("admin", "/leaderboard?game="+seasontest.Game+"&season="+m.ID.Slug)
	for _, v := range m.versions {
		if v.Status != "active" {
			continue
		}
		playing = append(playing, v.VersionID)
		seasontest.WantText(m.T, page, "/entries/"+v.ModelID)
		if !slices.ContainsFunc(marks, func(r client.GauntletRow) bool {
			return (r.Handle == v.Owner || r.Team == v.Owner) && r.Status == client.MarkPlayed
		}) {
			m.T.Errorf("%+v plays, and is nobody's", v)
		}
	}
	for _, row := range m.Table(m.ID) {
		if !row.Baseline {
			ranked = append(ranked, row.VersionID)
		}
	}
	for _, row := range sheet(must(m.Admin.StandingsCSV(m.T.Context(), m.ID, "open"))) {
		if row["baseline"] == "false" {
			exported = append(exported, row["version_id"])
		}
	}
	slices.Sort(playing)
	slices.Sort(ranked)
	slices.Sort(exported)
	if !slices.Equal(playing, ranked) || !slices.Equal(playing, exported) || len(pageRows(page)) != len(playing)+len(seasontest.OneRival.Baselines) {
		m.T.Errorf("%v play, %v are ranked, %v are exported, and the page has %d rows", playing, ranked, exported, len(pageRows(page)))
	}
}

// checkSeesNothing looks for the season's name and ids. A person's own models keep their names, which are no season's.
func (m *term) checkSeesNothing(who string) {
	paths := []string{
		"/", "/me", "/submit", "/matches", "/leaderboard", "/status", "/games/" + seasontest.Game, "/users/owls", "/users/ann",
		"/v1/me", "/v1/models", "/v1/me/candidates?limit=1", "/v1/me/matches?limit=1", "/v1/matches", "/v1/matches?owner=yaks", "/v1/status",
		"/v1/games/" + seasontest.Game + "/seasons", "/v1/games/" + seasontest.Game + "/submission", "/v1/profiles/yaks", "/v1/profiles/reds",
	}
	secrets := []string{`"hushed"`, "Hushed", "/hushed", "duel-2p", "next_cursor\":\""}
	for _, v := range m.versions {
		if v.Owner != who {
			secrets = append(secrets, v.ModelID)
		}
		secrets = append(secrets, v.VersionID, v.Trial.MatchID)
		if m.belongs(who, v.Owner) || v.VersionID == m.versions[0].VersionID {
			m.wantHidden(who, "/v1/versions/"+v.VersionID, "/v1/versions/"+v.VersionID+"/files/program.wasm",
				"/v1/matches/"+v.Trial.MatchID, "/v1/matches/"+v.Trial.MatchID+"/replay")
		}
	}
	for _, path := range paths {
		text := m.Visit(who, path)
		if path == "/games/"+seasontest.Game { // It shows the boards that the game ships.
			text = strings.ReplaceAll(text, "duel-2p", "")
		}
		if i := slices.IndexFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }); i >= 0 {
			m.T.Errorf("%s shows %s to %q", path, secrets[i], who)
		}
	}
}

func (m *term) wantHidden(who string, paths ...string) {
	for _, path := range paths {
		if text := m.Visit(who, path); !strings.Contains(text, `"unknown_`) {
			m.T.Errorf("%s gives %q: %.200q", path, who, text)
		}
	}
}

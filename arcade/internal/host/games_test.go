package host_test

import (
	"crypto/ed25519"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestARetiredKeyStopsLivePlay(t *testing.T) {
	t.Parallel()
	v, ctx := open(t, nil, "reversi"), t.Context()
	ann, rules := v.as("ann"), v.rules("gam_cartridge_reversi")
	listed := func() bool {
		return slices.ContainsFunc(must(ann.Games(ctx)), func(m arcade.Manifest) bool { return m.Metadata.ID == "gam_cartridge_reversi" })
	}
	match := v.start(rules)
	session, failed := v.sit(match, 0), make(chan error, 1)
	// A socket that nobody reads answers no ping, and the upload below can outlast the host's patience.
	go func() {
		for {
			var now arcade.Match
			frame, err := session.Next(ctx)
			if err == nil && frame.Type == "match.transition" {
				err = json.Unmarshal(frame.Payload, &now)
			}
			if err != nil || now.Status == arcade.Failed {
				failed <- err
				return
			}
		}
	}()

	// A rotation stops nothing.
	old := must(v.Admin.TrustKeys(ctx))[0]
	public, private, _ := ed25519.GenerateKey(nil)
	fresh := client.NewTrustKey{PublicKey: trustkey.EncodePublic(public)}
	key := must(v.Admin.Trust(ctx, fresh))
	must(v.Admin.UploadCartridge(ctx, must(somatest.Bundle(t, "reversi").Sign(private).Archive())))
	must(0, v.Admin.RetireKey(ctx, old.KeyID, false))
	v.start(rules)
	if !v.moveOnce(match) {
		t.Fatal("the match stopped")
	}

	must(0, v.Admin.RetireKey(ctx, key.KeyID, true))
	unready := refused(t, 409, "GAME_NOT_LIVE_READY")
	unready(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
	unready(ann.Matchmake(ctx, arcade.Matchmaking{MatchRules: rules, Claim: arcade.Claim{ControllerID: "c"}}, ""))
	unready(ann.CreateTestRun(ctx, arcade.NewTestRun{ReleaseID: rules.ReleaseID}, ""))
	if v.moveOnce(match) || listed() || must(ann.Releases(ctx, "gam_cartridge_reversi"))[0].Status != "quarantined" {
		t.Error("the game is still played, or offered")
	}
	must(0, <-failed)
	if reason := must(ann.MatchDetails(ctx, match.ID)).Reason; !strings.Contains(reason, "quarantined") {
		t.Errorf("the reason is %q", reason)
	}
	if problems := must(v.Admin.Status(ctx)).Problems; !slices.ContainsFunc(problems, func(p client.Problem) bool { return p.Code == "quarantined" }) {
		t.Errorf("the status has %+v", problems)
	}

	must(v.Admin.Trust(ctx, fresh))
	if v.verify(match.ID, 1); !v.moveOnce(v.start(rules)) || !listed() {
		t.Error("the game stays away once its key is trusted again")
	}
}

func TestLivePlayRunsOnlyTheEngineThatAReleaseNames(t *testing.T) {
	t.Parallel()
	v, ctx := open(t, nil, "reversi", "cycles"), t.Context()
	rules := v.rules("gam_cartridge_reversi")
	must(v.DB.Pool.Exec(ctx, "UPDATE cartridges SET archive_digest = (SELECT archive_digest FROM cartridges WHERE game = 'cycles')"))
	refused(t, 409, "GAME_NOT_LIVE_READY")(v.as("ann").CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
}

func TestOpponentsTellNothingOfHiddenStandings(t *testing.T) {
	t.Parallel()
	v, ctx := open(t, nil, "reversi"), t.Context()
	hidden := map[string]any{"rules": map[string]any{"standings": map[string]any{"visibility": "hidden_until_close"}}}
	v.Season(t, "reversi", hidden, client.Shipped{Baselines: []string{"cornerer", "crowder", "quiet"}})
	must(v.DB.Pool.Exec(ctx, "UPDATE versions SET baseline = false"))
	// entries rates them against the order of their names, or with it, and lists them.
	entries := func(sign int) (names []string) {
		must(v.DB.Pool.Exec(ctx, `UPDATE ratings r SET rating = $1 * (SELECT count(*) FROM users u, users own
			WHERE own.id = r.owner_id AND u.handle < own.handle)`, sign))
		for _, opponent := range must(v.as("").Opponents(ctx, v.rules("gam_cartridge_reversi").ReleaseID)) {
			if opponent.Bot.Entry != "" {
				names = append(names, opponent.Name)
			}
		}
		return names
	}
	if names := entries(1); names != nil {
		t.Errorf("while they are hidden: %v", names)
	}
	var bot arcade.Bot
	must(0, v.DB.Pool.QueryRow(ctx, "SELECT id::text FROM versions WHERE status = 'active' LIMIT 1").Scan(&bot.Entry))
	ann := v.as("ann")
	lobby := must(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: v.rules("gam_cartridge_reversi")}, ""))
	refused(t, 404, "NOT_FOUND")(ann.SeatBot(ctx, lobby.ID, lobby.Seats[0].ID, bot))

	must(v.DB.Pool.Exec(ctx, "UPDATE seasons SET closed_at = now()"))
	if up, down := entries(1), entries(-1); up[0] != down[2] {
		t.Errorf("after the close: %v, then %v", up, down)
	}
	must(ann.SeatBot(ctx, lobby.ID, lobby.Seats[0].ID, bot))
	must(v.DB.Pool.Exec(ctx, `UPDATE seasons SET closed_at = NULL, spec = jsonb_set(spec::jsonb, '{rules,standings,visibility}', '"live"', false)`))
	if up, down := entries(1), entries(-1); up[0] != down[2] {
		t.Errorf("when they are shown: %v, then %v", up, down)
	}
	must(v.DB.Pool.Exec(ctx, "UPDATE seasons SET visibility = 'private'"))
	if names := entries(1); names != nil {
		t.Errorf("a private season shows %v", names)
	}
}

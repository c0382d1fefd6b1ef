package advisor_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/advisor"
	mock "github.com/rung-ladder/rung/arcade/internal/advisor/advisortest"
	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// firstLegal is a model that reads its review.
var firstLegal = mock.Thinks(func(r mock.Request) string {
	var review arcade.Review
	_ = json.Unmarshal([]byte(r.Messages[1].Content), &review)
	weights := map[string]int{}
	for _, action := range review.Observation.Actions {
		weights[action.ID] = 100
		break
	}
	text, _ := json.Marshal(map[string]any{"strategy": "First.", "reason": fmt.Sprint("told ", review.Coaching), "executableStrategy": map[string]any{"actionWeights": weights}})
	return string(text)
})

func TestAgentsAtATable(t *testing.T) {
	ctx, hosted := t.Context(), mock.Start(t, firstLegal)
	l := arcadetest.Start(t, somatest.Options{Games: []string{"reversi"}, NoWorker: true, Configure: func(c *config.File) {
		c.Model = config.Model{URL: hosted.URL, Name: "test", ReviewsPerHour: 3}
	}})
	host := l.User(t, "ada").Arcade()
	var releases []arcade.Release
	l.DB.Await(t, "reversi to be listed", func() bool {
		releases, _ = host.Releases(ctx, "gam_cartridge_reversi")
		return len(releases) > 0
	})
	againstRandom := func() (matchID, seatID string) {
		match := must(host.CreateMatch(ctx, arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: releases[0].ID}}, ""))
		must(host.SeatBot(ctx, match.ID, match.Seats[1].ID, arcade.Bot{Baseline: "random"}))
		must(host.Claim(ctx, match.ID, match.Seats[0].ID, arcade.Claim{ControllerID: "agent:a", ControllerKind: "agent"}))
		return match.ID, match.Seats[0].ID
	}

	t.Run("the loop plays to the end through a bad endpoint", func(t *testing.T) {
		own := mock.Start(t, mock.Fails(429, `{"error": {}}`), mock.Hangs, mock.Says("Pass?"), mock.Says("{"), firstLegal)
		model := must(advisor.New(config.Model{URL: own.URL, Name: "m", TimeoutSeconds: 1}))
		play := func() (arcade.Match, error) {
			id, seat := againstRandom()
			return model.Play(ctx, advisor.Seat{Host: host, MatchID: id, SeatID: seat, MaxReviews: 1000, Told: func(arcade.Applied, error) {}})
		}
		if match, calls := must(play()), len(own.Requests()); match.Status != "completed" || calls < 10 || calls > 70 {
			t.Errorf("the match is %s after %d calls", match.Status, calls)
		}
		own.Next(mock.Says("No."))
		if _, err := play(); !errors.Is(err, advisor.ErrNoAnswer) || len(own.Requests()) != 12 {
			t.Errorf("%v after %d calls, want no answer after 3 reviews of 4", err, len(own.Requests()))
		}
	})

	t.Run("the host reviews and coaches", func(t *testing.T) {
		id, seat := againstRandom()
		post := func(as *client.Arcade, route string, body any) (out arcade.Reviewed, err error) {
			err = as.Do(ctx, "POST", "/v1/matches/"+id+"/seats/"+seat+route, body, &out)
			return out, err
		}
		hosted.Next(mock.Says(`{"strategy": "s", "reason": "", "executableStrategy": {}}`), firstLegal)
		if got := must(post(host, "/strategy/review", arcade.HostedReview{AgentID: "a"})); got.Status != "applied" || got.StrategyEpoch != 1 || len(hosted.Requests()) != 2 {
			t.Errorf("the review: %+v", got)
		}
		if got := must(post(host, "/coach", arcade.Coaching{Prompt: "take corners"})); got.Reason != "told [take corners]" {
			t.Errorf("the coaching: %+v", got)
		}
		hosted.Next(mock.Fails(500, `{"error": {}}`))
		for _, c := range []struct {
			as   *client.Arcade
			want string
		}{{l.User(t, "eve").Arcade(), "CONTROL_REVOKED"}, {host, "MODEL_FAILED"}, {host, "RATE_LIMITED"}} {
			if _, err := post(c.as, "/coach", arcade.Coaching{Prompt: "p"}); err == nil || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("want %s, got %v", c.want, err)
			}
		}
	})
}

package site_test

import (
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestPagesPromiseNothingThatHiddenStandingsWithhold(t *testing.T) {
	t.Parallel()
	w := &world{Ladder: somatest.Start(t, somatest.Options{Games: []string{"cycles"}}), tokens: map[string]string{"": ""}}
	hidden := map[string]any{"rules": map[string]any{"standings": map[string]any{"visibility": "hidden_until_close"}}}
	season := w.Season(t, "cycles", hidden, client.Shipped{Baselines: []string{"swerver"}})
	w.User(t, "ada")
	w.tokens["ada"] = check(w.Anonymous.SignIn(t.Context(), "ada", somatest.Password))(t).Token

	w.get(t, "ada", "/submit?game=cycles").want(t, 200, "Send it").without(t, "anyone can watch")
	swerver := check(w.Admin.Baselines(t.Context(), season))(t)[0]
	w.get(t, "ada", "/entries/"+swerver.ModelID).want(t, 200, "hides its standings").without(t, "No history yet")
}

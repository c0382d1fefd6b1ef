package live

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

// pool names the requests that may share a lobby.
func pool(rules arcade.MatchRules) string {
	return rounds.Hash(encode([]any{rules.ReleaseID, rules.Configuration, rules.Series, rules.TurnTimeoutMS}))
}

// Matchmake seats the actor in the oldest public lobby with those rules, or in
// a new one. The request's seed is ignored. If that lobby is on another node the
// error is an [*Elsewhere], unless only local lobbies are wanted.
func (h *Host) Matchmake(ctx context.Context, actor, key string, request arcade.Matchmaking, local bool) (arcade.Seated, error) {
	fillDefaults(&request.MatchRules)
	request.Seed, request.ControllerKind = "", cmp.Or(request.ControllerKind, arcade.Human)
	if !slices.Contains(request.Lobby.AllowedControllers, request.ControllerKind) {
		return arcade.Seated{}, refuse.Field("controllerKind", "is not among lobby.allowedControllers")
	}
	// The game is loaded before the lock is taken, since that can take seconds.
	_, release, err := h.library.Open(ctx, request.ReleaseID)
	if err != nil {
		return arcade.Seated{}, err
	}
	defer release()

	h.matchmaking.Lock()
	defer h.matchmaking.Unlock()
	var seated arcade.Seated
	err = pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error {
		if err := h.queries.WithTx(tx).LockName(ctx, "live-pool:"+pool(request.MatchRules)); err != nil {
			return err
		}
		seated, err = h.findSeat(ctx, actor, key, request, local)
		return err
	})
	return seated, err
}

func (h *Host) findSeat(ctx context.Context, actor, key string, request arcade.Matchmaking, local bool) (arcade.Seated, error) {
	if t, err := h.Requested(ctx, actor, key); t != nil || err != nil {
		if err != nil {
			return arcade.Seated{}, err
		}
		return t.Join(actor, request.Claim)
	}
	lobbies, err := h.queries.Lobbies(ctx, pool(request.MatchRules)+request.ControllerKind)
	if err != nil {
		return arcade.Seated{}, err
	}
	for _, lobby := range lobbies {
		if local && lobby.Node != h.node {
			continue
		}
		t, err := h.Table(ctx, lobby.ID)
		if err != nil {
			return arcade.Seated{}, err
		}
		if seated, err := t.Join(actor, request.Claim); err == nil {
			return seated, h.queries.RequestTable(ctx, actor, key, lobby.ID)
		}
	}
	t, err := h.Create(ctx, actor, key, arcade.NewMatch{MatchRules: request.MatchRules, Visibility: "public"})
	if err != nil {
		return arcade.Seated{}, err
	}
	return t.Join(actor, request.Claim)
}

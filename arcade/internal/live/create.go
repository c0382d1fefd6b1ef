package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Requested returns the table that an actor's idempotency key led to, or nil.
func (h *Host) Requested(ctx context.Context, actor, key string) (*Table, error) {
	id, err := h.queries.RequestedTable(ctx, actor, key)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return h.Table(ctx, id)
}

// Create opens a lobby. If the actor has used the key before, it returns that
// match instead.
func (h *Host) Create(ctx context.Context, actor, key string, request arcade.NewMatch) (*Table, error) {
	id := arcade.NewID("mat")
	// Until it is kept, the new row must not be taken for an orphan.
	created, err, _ := h.loading.Do(id, func() (any, error) { return h.create(ctx, id, actor, key, request) })
	if errors.Is(err, errRepeated) {
		return h.Requested(ctx, actor, key)
	}
	if err != nil {
		return nil, err
	}
	return created.(*Table), nil
}

var errRepeated = errors.New("the idempotency key has been used")

func (h *Host) create(ctx context.Context, id, actor, key string, request arcade.NewMatch) (_ *Table, err error) {
	game, release, err := h.library.Open(ctx, request.ReleaseID)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	if err := h.checkRoom(arcade.Ticks(game.Manifest.Spec.Mode)); err != nil {
		return nil, err
	}
	fillDefaults(&request.MatchRules)
	saved, err := newRecord(game, id, actor, request)
	if err != nil {
		return nil, err
	}
	round, err := rounds.Deal(ctx, game, rounds.Setup{MatchID: id, Seed: cmp.Or(request.Seed, rand.Text()), Configuration: request.Configuration, Roster: rounds.Roster(saved.Match.Seats)})
	if message, ok := rounds.RulesFault(err); ok {
		return nil, refusal.Invalid.New("INVALID_REQUEST", "The game cannot start this match: %s", message)
	}
	if sandbox.Busy(err) {
		return nil, refuse.Unavailable("The host is busy. Try again.")
	}
	if err != nil {
		return nil, err
	}
	t := newTable(h, game, release, saved)
	t.round = round
	if err := pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error { return h.insert(ctx, h.queries.WithTx(tx), t, key) }); err != nil {
		t.timer.Stop()
		return nil, err
	}
	h.keep(t, func() {})
	return t, nil
}

func (h *Host) checkRoom(ticks bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	ticking := 0
	for _, other := range h.playing {
		if other {
			ticking++
		}
	}
	if len(h.playing) >= h.config.MaxTables || ticks && ticking >= h.config.MaxRealtime {
		return refuse.Full("This host is playing all the matches that it can.")
	}
	return nil
}

func (h *Host) insert(ctx context.Context, q *db.Queries, t *Table, key string) error {
	match := &t.Match
	if err := q.LockName(ctx, "live-owner:"+match.OwnerID); err != nil {
		return err
	}
	if _, err := q.RequestedTable(ctx, match.OwnerID, key); !errors.Is(err, pgx.ErrNoRows) {
		return cmp.Or(err, errRepeated)
	}
	if owned, err := q.CountOwnedTables(ctx, match.OwnerID); err != nil || int(owned) >= h.config.MaxOwned {
		return cmp.Or(err, refuse.Full("You have %d unfinished matches. Finish or cancel one first.", owned))
	}
	err := q.InsertTable(ctx, db.InsertTableParams{ID: match.ID, ReleaseID: match.ReleaseID, OwnerID: match.OwnerID, Node: h.node, Public: match.Visibility == "public"})
	if err != nil {
		return err
	}
	if err := q.RequestTable(ctx, match.OwnerID, key, match.ID); err != nil {
		return err
	}
	return h.write(q, t.snapshot())
}

func fillDefaults(rules *arcade.MatchRules) {
	if rules.Configuration == nil {
		rules.Configuration = json.RawMessage("{}")
	}
	lobby, series := &rules.Lobby, &rules.Series
	lobby.JoinPolicy, lobby.Spectating = cmp.Or(lobby.JoinPolicy, "open"), cmp.Or(lobby.Spectating, "enabled")
	lobby.InvitedActorIDs = append([]string{}, lobby.InvitedActorIDs...)
	if len(lobby.AllowedControllers) == 0 {
		lobby.AllowedControllers = []string{arcade.Human, arcade.Agent}
	}
	series.MaximumRounds, series.RestartPolicy = cmp.Or(series.MaximumRounds, 1), cmp.Or(series.RestartPolicy, "owner")
}

func newRecord(game *rounds.Game, id, actor string, request arcade.NewMatch) (record, error) {
	seats, err := game.Seats(arcade.Suffix(id), request.Configuration)
	if err != nil {
		return record{}, err
	}
	if slices.ContainsFunc(request.Lobby.InvitedActorIDs, func(id string) bool { return id == "" || len(id) > 200 }) {
		return record{}, refuse.Field("lobby.invitedActorIds", "an id has 1 to 200 characters")
	}
	about, spec, now := game.Manifest.Metadata, game.Manifest.Spec, arcade.Now()
	r := record{
		GameID: about.ID, GameTitle: about.Title, Summary: about.Summary, SeedChosen: request.Seed != "",
		Spec: arcade.Spec{Seats: spec.Seats, Clock: spec.Clock, Policy: spec.Policy},
		Match: arcade.Match{
			ID: id, OwnerID: actor, ReleaseID: game.ReleaseID, ReleaseDigest: about.Digest, Mode: spec.Mode, Status: arcade.InLobby,
			OwnershipEpoch: 1, CreatedAt: now, UpdatedAt: now, Visibility: cmp.Or(request.Visibility, "unlisted"),
			Lobby: arcade.Lobby(request.Lobby), Seats: seats,
			Series: arcade.Series{
				CurrentRound: 1, MaximumRounds: request.Series.MaximumRounds, RestartPolicy: request.Series.RestartPolicy,
				Status: arcade.SeriesActive, Scores: map[string]int{}, RestartVotes: []string{},
			},
		},
	}
	for range seats {
		r.Holdings = append(r.Holdings, &holding{})
	}
	if !spec.Seats.Spectators {
		r.Match.Lobby.Spectating = "disabled"
	}
	if !arcade.Ticks(spec.Mode) {
		r.TurnTimeoutMS = cmp.Or(request.TurnTimeoutMS, spec.Clock.TurnTimeoutMS)
	}
	// Nobody is sent to play against one who knows the seed.
	if r.Match.Visibility == "public" && request.Lobby.JoinPolicy == "open" && !r.SeedChosen {
		r.Pool = pool(request.MatchRules)
	}
	return r, nil
}

// pool names the requests that may share a lobby.
func pool(rules arcade.MatchRules) string {
	return rounds.Hash(rawjson.Of([]any{rules.ReleaseID, rules.Configuration, rules.Series, rules.TurnTimeoutMS}))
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

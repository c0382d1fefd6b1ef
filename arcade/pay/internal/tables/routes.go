package tables

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

// Mount adds /v1/economy and the paid analysis.
func (s *Service) Mount(server *wire.Server) {
	server.Add("GET /v1/economy/config", s.describe)
	server.Add("GET /v1/economy/lobbies", func(*route.Call) (any, error) {
		return map[string]any{"lobbies": s.lobbies()}, nil
	})
	server.Add("POST /v1/economy/matches", s.createTable)
	server.Handle("GET /v1/economy/live", 0, s.sockets(server))
	server.Add("GET /.well-known/x402", s.listResources)
	server.Add("POST /v1/analysis/{network}", s.sellAnalysis)

	atTable := func(method, path string, handle func(*table, *route.Call) (any, error)) {
		server.Add(method+" /v1/economy/matches/{id}"+path, func(r *route.Call) (any, error) {
			t, err := s.table(r.Context(), r.PathValue("id"))
			if err != nil {
				return nil, err
			}
			return handle(t, r)
		})
	}
	atTable("GET", "", func(t *table, _ *route.Call) (any, error) { return t.show("", nil) })
	atTable("GET", "/presentation", (*table).present)
	atTable("GET", "/wallets/{address}", (*table).walletCalls)
	atTable("GET", "/release", func(t *table, r *route.Call) (any, error) {
		release, _, err := s.release(r.Context(), t.ReleaseID)
		return release, err
	})
	atTable("POST", "/entry", (*table).enter)
	atTable("POST", "/start", byHost("start", (*table).start))
	atTable("POST", "/cancel", byHost("cancel", (*table).cancel))
	atTable("POST", "/settle", func(t *table, r *route.Call) (any, error) {
		return t.show(t.advance(r.Context(), nil))
	})
	atTable("POST", "/observation", byPlayer("observation", func(ctx context.Context, t *table, seat int, _ wire.Empty) (any, error) {
		return t.observe(ctx, seat)
	}))
	atTable("POST", "/actions", byPlayer("action", func(ctx context.Context, t *table, seat int, m Move) (any, error) {
		err := t.move(ctx, seat, m)
		return t.view(), err
	}))
	atTable("POST", "/autoplay", byPlayer("autoplay", autoplay))
	atTable("POST", "/realtime-session", byPlayer("realtime-session", func(_ context.Context, t *table, seat int, _ wire.Empty) (any, error) {
		return t.issueTicket(seat)
	}))
}

func (s *Service) describe(*route.Call) (any, error) {
	networks := slices.Sorted(maps.Keys(s.config.Chains))
	return map[string]any{
		"networks": networks, "openSeatNetworks": networks, "entryNetworks": s.entryNetworks(), "domain": s.config.Origin,
		"defaultMode": "free", "gameModes": []string{arcade.TurnBased, arcade.Realtime}, "testnetOnly": true,
	}, nil
}

func (s *Service) entryNetworks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.config.Chains)), func(name string) bool { return !s.config.Chains[name].AuthorizedEntry })
}

// A signed is a command's body and its signature.
type signed struct {
	Body json.RawMessage `json:"body"`
	Auth wire.Auth       `json:"auth"`
}

// readSigned decodes the body into v, over its defaults. A command with no body is its bare signature.
func readSigned(r *route.Call, v any) (in signed, err error) {
	if _, bare := v.(*wire.Empty); bare {
		in.Body = json.RawMessage("{}")
		err = wire.Decode(r.Sent, &in.Auth)
	} else if err = wire.Decode(r.Sent, &in); err == nil {
		err = wire.Decode(in.Body, v)
	}
	return in, err
}

func (s *Service) createTable(r *route.Call) (any, error) {
	ctx, request := r.Context(), defaultRequest()
	in, err := readSigned(r, &request)
	if err != nil {
		return nil, err
	}
	if err := request.check(in.Auth.Address); err != nil {
		return nil, err
	}
	command := wire.Command{Domain: s.config.Origin, MatchID: matchID(request.ID), Operation: "create"}
	if err := command.Check(ctx, in.Auth, s.config.Chains[request.Economy.Network], request, in.Body); err != nil {
		return nil, err
	}
	if len(request.Recipients) == 0 {
		request.Recipients = nil
	}
	t, err := s.create(ctx, in.Auth.Address, request)
	if err != nil {
		return nil, err
	}
	view, err := t.show(t.advance(ctx, nil))
	r.Status = http.StatusCreated
	return view, err
}

func (t *table) command(operation string) wire.Command {
	return wire.Command{Domain: t.s.config.Origin, MatchID: t.ID, Operation: operation}
}

func (t *table) readCommand(r *route.Call, operation string, body any) (wire.Auth, error) {
	in, err := readSigned(r, body)
	if err == nil {
		err = t.command(operation).Check(r.Context(), in.Auth, t.chain, body, in.Body)
	}
	return in.Auth, err
}

func byHost(operation string, do func(*table, context.Context) error) func(*table, *route.Call) (any, error) {
	return func(t *table, r *route.Call) (any, error) {
		auth, err := t.readCommand(r, operation, &wire.Empty{})
		if err != nil {
			return nil, err
		}
		if auth.Address != t.Host {
			return nil, refusal.Forbidden.New("forbidden", "only the host may %s a table", operation)
		}
		return t.show(t.advance(r.Context(), func() error { return do(t, r.Context()) }))
	}
}

// byPlayer calls do with the signer's seat, under the table's lock.
func byPlayer[Body any](operation string, do func(context.Context, *table, int, Body) (any, error)) func(*table, *route.Call) (any, error) {
	return func(t *table, r *route.Call) (any, error) {
		var body Body
		auth, err := t.readCommand(r, operation, &body)
		if err != nil {
			return nil, err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		seat, err := t.seatOf(auth.Address)
		if err != nil {
			return nil, err
		}
		return do(r.Context(), t, seat, body)
	}
}

type autoplayBody struct {
	Enabled   bool  `json:"enabled"`
	ExpiresAt int64 `json:"expiresAt"`
}

func autoplay(ctx context.Context, t *table, seat int, body autoplayBody) (any, error) {
	if !body.Enabled {
		body.ExpiresAt = 0
	}
	if body.ExpiresAt > 1000*t.SettlementDeadline || t.Stage == settled {
		return nil, refusal.Invalid.New("invalid", "autoplay must end by the settlement deadline")
	}
	err := t.setAutoplay(ctx, seat, body.ExpiresAt)
	return t.view(), err
}

func (t *table) present(r *route.Call) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var state json.RawMessage
	if _, err := t.observe(r.Context(), 0); err == nil { // Observing fills in the public view too.
		state = t.game.Position.Public
	}
	return map[string]any{"state": state}, nil
}

package soma

import (
	"context"
	"net"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/storage"
	"github.com/rung-ladder/rung/soma/page"
)

// A Part adds its routes and pages to a server. It returns its background work, which runs
// until its context ends, and is told where the server listens, or nil.
type Part func(context.Context, Frame) (run func(context.Context, net.Addr) error, err error)

// A Frame is what a server shares with a [Part].
type Frame struct {
	// Routes takes the part's API, and has the log and the metrics. Its handlers find their caller with [auth.From].
	Routes *route.Server
	// Pages takes pages.
	Pages *page.Site
	// DB connects as the owner of the database.
	DB *pgxpool.Pool
	// Shelf lends verified games. The server keeps it fresh.
	Shelf *kalam.Shelf
	// Sandbox is the one that the shelf's games run in.
	Sandbox *sandbox.Sandbox
	// Fetcher gets pinned outside files, and keeps them for the whole ladder.
	Fetcher *fetch.Fetcher
	// Keys keeps access keys, among the server's other credentials.
	Keys Keys
	// Connect returns a client that calls the routes in process, as the caller in each
	// call's context. The token is for routes that read it themselves.
	Connect func(token string) *client.Client
	// CheckQuota refuses if an actor's storage quota has no room for so many bytes more.
	CheckQuota func(ctx context.Context, actor string, bytes int) error
}

// Keys is the part of the credential store that live play uses. An actor is an id in the Arcade's protocol.
type Keys interface {
	// CreateKey makes an access key. One that an API token makes ends with that token.
	CreateKey(ctx context.Context, actor string, key arcade.NewAccessKey) (arcade.AccessKey, error)
	// Keys lists an actor's access keys, the newest first.
	Keys(ctx context.Context, actor string) ([]arcade.AccessKey, error)
	// RevokeKey ends one of an actor's access keys.
	RevokeKey(ctx context.Context, actor, id string) error
	// Ended returns those of the ids, of credentials of any kind, that would be refused now.
	Ended(ctx context.Context, ids []string) ([]string, error)
}

func (s *Server) frame(pages *page.Site) Frame {
	return Frame{
		Routes: s.api.Server, Pages: pages, DB: s.api.DB, Shelf: s.seasons.Shelf, Sandbox: s.box, Fetcher: s.fetcher,
		Keys: s.accounts, Connect: s.api.Client,
		CheckQuota: func(ctx context.Context, actor string, bytes int) error {
			return storage.Check(ctx, s.api.DB, actor, bytes)
		},
	}
}

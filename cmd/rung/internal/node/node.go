// Package node puts a ladder's parts together in one process: a database, a
// server, a worker, or some of them.
package node

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/arcade"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/kalam/worker"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma"
)

const (
	// DefaultListen is loopback, so that nothing is public until the operator says so.
	DefaultListen = "127.0.0.1:8080"
	serverConns   = 16
)

// Options say what a node with a server runs.
type Options struct {
	config.File
	// Data is the folder of its trust key, its admin token and, without File.DB, its Postgres.
	Data string
	// Games are signed with its key and registered.
	Games []cartridge.Builtin
	// Examples are the JavaScript games to publish in the Arcade.
	Examples fs.FS
	// Fetcher gets pinned outside files.
	Fetcher *fetch.Fetcher
	// Demo opens a season for each of them.
	Demo bool
	// Work adds a worker.
	Work bool
	Log  *slog.Logger
}

// A Node is a server that is set up and yet to run.
type Node struct {
	// URL is where it listens.
	URL string
	// WorkerDB is the URL by which a worker reaches the node's own Postgres, if it has one.
	WorkerDB   string
	AdminToken string
	Key        ed25519.PrivateKey

	listener net.Listener
	postgres *postgres.Server
	server   *soma.Server
	worker   *worker.Worker
	closers  []func()
}

// Open takes the address, starts or finds the database, and makes whatever of the
// key, the token, the games and their demos is missing. Call [Node.Run] next.
func Open(ctx context.Context, opts Options) (_ *Node, err error) {
	n := &Node{}
	defer func() {
		if err != nil {
			n.close()
		}
	}()
	memory, err := budget.NewMemory(opts.MemoryBytes)
	if err != nil {
		return nil, err
	}
	box, err := sandbox.New(opts.Sandbox)
	if err != nil {
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	n.closers = append(n.closers, func() { box.Close() })
	if n.listener, err = listen(ctx, cmp.Or(opts.Listen, DefaultListen)); err != nil {
		return nil, err
	}
	n.closers = append(n.closers, func() { n.listener.Close() })
	n.URL = urlOf(n.listener)

	data, err := openFolder(opts.Data)
	if err != nil {
		return nil, err
	}
	opts.UploadDir = cmp.Or(opts.UploadDir, opts.Data)
	if opts.DB == "" {
		opts.DatabaseDir = filepath.Join(opts.Data, "postgres")
		if opts.DB, err = n.startPostgres(ctx, opts); err != nil {
			return nil, err
		}
	}
	pool, err := n.connect(ctx, opts.DB, serverConns)
	if err != nil {
		return nil, err
	}
	n.server, err = soma.New(ctx, soma.Config{
		DB: pool, Log: opts.Log, Sandbox: box, Fetcher: opts.Fetcher, Settings: opts.Server,
		Parts: []soma.Part{arcade.Part(opts.File, memory, opts.Examples)},
	})
	if err != nil {
		return nil, err
	}
	showMemory(n.server.Metrics(), memory)
	if opts.Work {
		pool, err := n.connect(ctx, cmp.Or(n.WorkerDB, opts.DB), workerConns(opts.Worker))
		if err != nil {
			return nil, err
		}
		if n.worker, err = worker.New(opts.Worker, pool, box, memory, opts.Log, n.server.Metrics()); err != nil {
			return nil, err
		}
	}
	return n, n.furnish(ctx, data, opts)
}

// workerConns is one for each slot of both queues, and River's own. Few are busy at once.
func workerConns(config config.Worker) int {
	return min(2*cmp.Or(config.Slots, runtime.GOMAXPROCS(0)), 16) + 4
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("%s is in use, perhaps by another rung; stop that, or choose another address with --listen", address)
	case err != nil:
		return nil, fmt.Errorf("cannot listen on %q, which should look like %s: %w", address, DefaultListen, err)
	}
	return listener, nil
}

func urlOf(listener net.Listener) string {
	address := listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", address.Port)
	}
	return "http://" + address.String()
}

func (n *Node) startPostgres(ctx context.Context, opts Options) (url string, err error) {
	opts.Postgres.Dir = opts.DatabaseDir
	if n.postgres, err = postgres.Start(ctx, opts.Postgres); err != nil {
		return "", err
	}
	n.closers = append(n.closers, n.postgres.Stop)
	n.WorkerDB = n.postgres.URL(store.WorkerRole, postgres.Database)
	return n.postgres.URL(postgres.Owner, postgres.Database), n.postgres.EnsureRole(ctx, store.WorkerRole)
}

func (n *Node) connect(ctx context.Context, url string, conns int) (*pgxpool.Pool, error) {
	pool, err := store.Open(ctx, url, conns)
	if err == nil {
		n.closers = append(n.closers, pool.Close)
	}
	return pool, err
}

// Run serves and plays until ctx ends or the node's Postgres dies, and then stops everything.
func (n *Node) Run(ctx context.Context) error {
	defer n.close()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return n.server.Run(ctx, n.listener) })
	if n.worker != nil {
		group.Go(func() error { return n.worker.Run(ctx) })
	}
	if n.postgres != nil {
		group.Go(func() error {
			select {
			case <-n.postgres.Exited():
				return n.postgres.Failure()
			case <-ctx.Done():
				return nil
			}
		})
	}
	return group.Wait()
}

func (n *Node) close() {
	for _, close := range slices.Backward(n.closers) {
		close()
	}
}

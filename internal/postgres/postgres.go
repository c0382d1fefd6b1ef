// Package postgres runs a private Postgres server in a folder. It listens on a
// Unix socket only, and stops when the process that started it ends, however
// that ends.
package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Owner is the server's superuser, and Database the database made for it.
const (
	Owner    = "rung"
	Database = "postgres"
)

//go:embed supervise.sh
var supervise string

// Config says where a server keeps its data and finds its programs.
type Config struct {
	// Dir holds the cluster, its log and its lock. It is made if it is missing.
	Dir string `toml:"-"`

	// Bin is the folder of initdb and postgres. By default it is that of an
	// installed Postgres, or else of one downloaded on first use.
	Bin string `toml:"bin"`

	// Mirror replaces the address that Postgres is downloaded from. The
	// archive's checksum is fixed either way.
	Mirror string `toml:"mirror"`

	// scratch trades durability for speed, and removes Dir at the end.
	scratch bool
}

// Server is a running Postgres.
type Server struct {
	socketDir string
	log       *serverLog
	lifeline  io.Closer // closing it, as the end of this process does, stops the server
	exited    chan struct{}
}

// Start starts the server of config.Dir, making the cluster if there is none,
// and returns once it takes connections.
func Start(ctx context.Context, config Config) (*Server, error) {
	cluster, err := openCluster(ctx, config)
	if err != nil {
		return nil, err
	}
	defer cluster.close()
	if err := cluster.initialise(ctx); err != nil {
		return nil, err
	}
	server, err := cluster.launch()
	if err != nil {
		return nil, err
	}
	if err := server.awaitReady(ctx); err != nil {
		server.Stop()
		return nil, err
	}
	return server, nil
}

// StartScratch starts a server whose data is thrown away when it stops.
func StartScratch(ctx context.Context) (*Server, error) {
	dir, err := os.MkdirTemp("", "rung-scratch-")
	if err != nil {
		return nil, err
	}
	return Start(ctx, Config{Dir: dir, scratch: true})
}

// URL returns the address of a database for a role. There is no password: only
// the user who started the server can reach its socket.
func (s *Server) URL(role, database string) string {
	host := strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(s.socketDir))
	return fmt.Sprintf("postgres://%s@/%s?host=%s", role, database, host)
}

// Exec runs one statement as the owner.
func (s *Server) Exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, s.URL(Owner, Database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// EnsureRole makes a role that can log in, unless it exists.
func (s *Server) EnsureRole(ctx context.Context, role string) error {
	const duplicateObject = "42710"
	err := s.Exec(ctx, "CREATE ROLE "+pgx.Identifier{role}.Sanitize()+" LOGIN")
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == duplicateObject {
		return nil
	}
	return err
}

// Stop shuts the server down and waits for it.
func (s *Server) Stop() {
	s.lifeline.Close()
	<-s.exited
}

// Exited is closed once the server has stopped, asked to or not.
func (s *Server) Exited() <-chan struct{} { return s.exited }

// Failure describes a server that stopped by itself, with the end of its log.
func (s *Server) Failure() error {
	return fmt.Errorf("the database stopped; its log, %s, ends:\n%s", s.log.path, s.log.ending())
}

// awaitReady waits while Postgres starts or recovers. On a full disk it may stay
// up and refuse every connection, or panic and recover without end.
func (s *Server) awaitReady(ctx context.Context) error {
	const cannotConnectNow = "57P03"
	for {
		err := s.Exec(ctx, "SELECT")
		refused, answered := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil:
			return nil
		case answered && refused.Code != cannotConnectNow:
			return fmt.Errorf("the database cannot start: %w", refused)
		case s.log.panicked():
			return s.Failure()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.exited:
			return s.Failure()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// launch starts postgres under supervise.sh.
func (c *cluster) launch() (*Server, error) {
	socketDir, err := c.socketDir()
	if err != nil {
		return nil, err
	}
	// We hold the lock that every process of an earlier server inherited, so
	// these files are stale even if their process ids are in use again.
	os.Remove(filepath.Join(c.dataPath(), "postmaster.pid"))
	os.Remove(filepath.Join(socketDir, socketName+".lock"))

	server := &Server{socketDir: socketDir, log: &serverLog{path: filepath.Join(c.Dir, "postgres.log")}, exited: make(chan struct{})}
	args := []string{
		"-c", supervise, "rung-postgres", filepath.Join(c.Bin, "postgres"),
		"-D", c.reachable("data"), "-p", port,
		"-c", "listen_addresses=", "-c", `unix_socket_directories="` + strings.ReplaceAll(socketDir, `"`, `""`) + `"`,
	}
	if c.scratch {
		args = append(args, "-c", "fsync=off", "-c", "full_page_writes=off", "-c", "max_connections=400")
	}
	cmd := c.command(exec.Command("/bin/sh", args...))
	if c.scratch {
		cmd.Env = append(cmd.Env, "SCRATCH="+c.Dir)
	}
	if filepath.Dir(socketDir) != c.Dir {
		cmd.Env = append(cmd.Env, "SOCKET_DIR="+socketDir)
	}
	cmd.Stdout, cmd.Stderr = server.log, server.log
	cmd.WaitDelay = time.Second // A backend may outlive a postmaster that was killed, and hold the log open.
	if server.lifeline, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting Postgres: %w", err)
	}
	go server.watch(cmd)
	return server, nil
}

func (s *Server) watch(cmd *exec.Cmd) {
	_ = cmd.Wait() // the log says why it ended
	close(s.exited)
}

// Join returns the owner's URL for the cluster of config.Dir, whether or not
// another process runs it. If none does it is started, until leave is called.
func Join(ctx context.Context, config Config) (url string, leave func(), err error) {
	c, err := newCluster(config)
	if err != nil {
		return "", nil, err
	}
	if dir, err := c.socketDir(); err == nil {
		if running := (&Server{socketDir: dir}); running.Exec(ctx, "SELECT") == nil {
			return running.URL(Owner, Database), func() {}, nil
		}
	}
	server, err := Start(ctx, config)
	if err != nil {
		return "", nil, err
	}
	return server.URL(Owner, Database), server.Stop, nil
}

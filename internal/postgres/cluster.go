package postgres

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/wait"
)

const (
	port       = "5432" // only names the socket
	socketName = ".s.PGSQL." + port

	// maxSocketPath is the least that any system allows: macOS's 104 bytes, less a NUL.
	maxSocketPath = 103

	// lockPatience covers a server that is still shutting down after Rung was killed.
	lockPatience = 5 * time.Second
)

// ErrInUse means that another process runs the folder's server.
var ErrInUse = errors.New("in use by another rung process")

// A cluster is a locked folder and the user that Postgres runs as in it.
type cluster struct {
	Config
	user   account
	folder *os.File // open and locked; Postgres inherits it, and so the lock
}

func newCluster(config Config) (c *cluster, err error) {
	c = &cluster{Config: config}
	if c.Dir, err = filepath.Abs(c.Dir); err == nil {
		c.user, err = serverAccount()
	}
	return c, err
}

func openCluster(ctx context.Context, config Config) (*cluster, error) {
	c, err := newCluster(config)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	if err := c.user.own(c.Dir); err != nil {
		return nil, err
	}
	if c.folder, err = os.Open(c.Dir); err != nil {
		return nil, err
	}
	if err = c.lock(ctx); err == nil {
		c.Bin, err = c.findPrograms(ctx)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *cluster) close() { c.folder.Close() }

func (c *cluster) dataPath() string { return filepath.Join(c.Dir, "data") }

func (c *cluster) lock(ctx context.Context) error {
	const pause = 50 * time.Millisecond
	deadline := time.Now().Add(lockPatience)
	for range wait.Tries(ctx, pause, pause) {
		if locked, err := tryLock(c.folder); locked || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s is %w", c.Dir, ErrInUse)
		}
	}
	return ctx.Err()
}

// major returns the major version that made the cluster, or "" if there is none yet.
func (c *cluster) major() (string, error) {
	version, err := os.ReadFile(filepath.Join(c.dataPath(), "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(version)), err
}

// initialise makes the cluster if there is none. It is made under another name
// and moved into place, so that an interrupted start leaves no half of one.
func (c *cluster) initialise(ctx context.Context) error {
	if major, err := c.major(); major != "" || err != nil {
		return err
	}
	draft := filepath.Join(c.Dir, "draft")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	args := []string{"-D", c.reachable("draft"), "-U", Owner, "--auth=trust", "--encoding=UTF8", "--locale=C"}
	if c.scratch {
		args = append(args, "--no-sync")
	}
	out, err := c.command(exec.CommandContext(ctx, filepath.Join(c.Bin, "initdb"), args...)).CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb in %s: %w\n%s", c.Dir, err, out)
	}
	return os.Rename(draft, c.dataPath())
}

// socketDir makes a private folder for the socket: inside the cluster's if it
// can be, else in /tmp under a name that stays the same from run to run.
func (c *cluster) socketDir() (string, error) {
	dir := filepath.Join(c.Dir, "socket")
	if c.user.dropped || len(filepath.Join(dir, socketName)) > maxSocketPath || strings.Contains(dir, ",") {
		dir = fmt.Sprintf("/tmp/rung-%.8x", sha256.Sum256([]byte(c.Dir)))
	}
	switch err := os.Mkdir(dir, 0o700); {
	case err == nil:
		return dir, c.user.own(dir)
	case !errors.Is(err, fs.ErrExist):
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || !c.user.owns(info) {
		return "", fmt.Errorf("%s, the folder for the database's socket, is someone else's: remove it", dir)
	}
	return dir, os.Chmod(dir, 0o700)
}

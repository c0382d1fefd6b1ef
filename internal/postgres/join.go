package postgres

import (
	"context"
	"path/filepath"
)

// Join returns the owner's URL for the cluster of config.Dir, whether or not
// another process runs it. If none does it is started, until leave is called.
func Join(ctx context.Context, config Config) (url string, leave func(), err error) {
	c := &cluster{Config: config}
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return "", nil, err
	}
	if c.user, err = serverAccount(); err != nil {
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

package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/store/db"
)

// DefaultRuntime returns the digest of the build that a kind of script gets where none
// is pinned: the one that an admin has made active, or else this release's own.
func DefaultRuntime(ctx context.Context, q *db.Queries, kind string) (string, error) {
	digest, err := q.ActiveRuntime(ctx, kind)
	if pin, ok := fetch.Runtime(kind); ok && errors.Is(err, pgx.ErrNoRows) {
		return pin.Digest, nil
	}
	return digest, err
}

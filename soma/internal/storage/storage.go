// Package storage holds each account to its quota for the files that it sends,
// and lets go of the files that are no longer needed.
package storage

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/store/db"
)

// Keep stores files, and counts them toward an account's quota unless account
// is empty. The caller has an hour to name them in a row, or they are collected.
func Keep(ctx context.Context, pool *pgxpool.Pool, account string, files ...blobs.File) error {
	if account != "" {
		if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return claim(ctx, tx, account, files) }); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := blobs.New(pool).PutFile(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func claim(ctx context.Context, tx pgx.Tx, account string, files []blobs.File) error {
	q := db.New(tx)
	if err := q.LockAccountStorage(ctx, account); err != nil {
		return err
	}
	use, err := UseOf(ctx, tx, account)
	if err != nil {
		return err
	}
	var more int64
	for _, file := range files {
		fresh, err := q.ClaimFile(ctx, account, file.Digest, file.Size())
		if err != nil {
			return err
		}
		if fresh {
			more += file.Size()
		}
	}
	return fits(use, more)
}

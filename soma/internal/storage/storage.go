// Package storage holds each account to its quota for the files that it sends,
// and lets go of the files that are no longer needed.
package storage

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// Keep stores files, and counts them toward an account's quota unless account
// is empty. The caller has an hour to name them in a row, or they are collected.
func Keep(ctx context.Context, pool *pgxpool.Pool, account string, files ...blobs.File) error {
	if account != "" {
		if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return claim(ctx, tx, account, files) }); err != nil {
			return err
		}
	}
	return blobs.New(pool).PutFile(ctx, files...)
}

func claim(ctx context.Context, tx pgx.Tx, account string, files []blobs.File) error {
	q := db.New(tx)
	if err := q.LockName(ctx, "storage of "+account); err != nil {
		return err
	}
	use, err := UseOf(ctx, tx, account)
	if err != nil {
		return err
	}
	var digests []string
	var sizes []int64
	for _, file := range lo.UniqBy(files, func(file blobs.File) string { return file.Digest }) {
		digests, sizes = append(digests, file.Digest), append(sizes, file.Size())
	}
	more, err := q.ClaimFiles(ctx, account, digests, sizes)
	if err != nil {
		return err
	}
	return fits(use, more)
}

// DefaultQuota holds 160 entries of the largest class. An admin may set another.
const DefaultQuota = 10 << 30

// everyone is the account that stores nothing, and has the quota of all who have none of their own.
const everyone = ""

// UseOf returns what an account stores and may store.
func UseOf(ctx context.Context, conn db.DBTX, account string) (client.Storage, error) {
	q := db.New(conn)
	quota, err := q.Quota(ctx, account)
	if errors.Is(err, pgx.ErrNoRows) {
		quota.Bytes, err = DefaultQuota, nil
	}
	if err != nil {
		return client.Storage{}, err
	}
	use, err := q.StorageUse(ctx, account)
	return client.Storage{
		UsedBytes: use.Entries + use.Studio + use.Live, QuotaBytes: quota.Bytes, OwnQuota: quota.Own,
		EntryBytes: use.Entries, StudioBytes: use.Studio, LiveBytes: use.Live,
	}, err
}

// Check refuses to store more bytes for an account if they would take it past its quota.
func Check(ctx context.Context, conn db.DBTX, account string, more int) error {
	use, err := UseOf(ctx, conn, account)
	if err != nil {
		return err
	}
	return fits(use, int64(max(more, 1)))
}

func fits(use client.Storage, more int64) error {
	if more == 0 || use.UsedBytes+more <= use.QuotaBytes {
		return nil
	}
	return refusal.Conflict.New("storage_quota", "the account uses %s of its storage quota of %s, which leaves no room for this; an admin of the server can raise the quota",
		humanize.IBytes(uint64(use.UsedBytes)), humanize.IBytes(uint64(use.QuotaBytes)))
}

// Package storage keeps the files that users send, holds each account to its
// quota, and deletes what nothing names.
package storage

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
)

// A File is bytes that are yet to be stored, with their digest.
type File struct {
	Digest string
	*io.SectionReader
}

// FileOf hashes bytes that are in memory.
func FileOf(data []byte) File {
	return File{digest.Of(data), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// Keep stores files, and counts them toward an account's quota unless account
// is empty. The caller has an hour to name them in a row, or they are collected.
func Keep(ctx context.Context, pool *pgxpool.Pool, account string, files ...File) error {
	if account != "" {
		if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return claim(ctx, tx, account, files) }); err != nil {
			return err
		}
	}
	for _, file := range files {
		stored, err := Hold(ctx, pool, file.Digest)
		if err == nil && !stored {
			err = copyIn(ctx, pool, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Hold reports whether a file is stored, and if so keeps it for another hour.
func Hold(ctx context.Context, pool *pgxpool.Pool, digest string) (bool, error) {
	touched, err := db.New(pool).TouchArtifact(ctx, digest)
	return touched > 0, err
}

func claim(ctx context.Context, tx pgx.Tx, account string, files []File) error {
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

// copyIn streams a file as one row of COPY's binary format, since a parameter
// of a statement would have to be whole in memory.
func copyIn(ctx context.Context, pool *pgxpool.Pool, file File) error {
	const signature, flagsAndExtension, columns, trailer = "PGCOPY\n\xff\r\n\x00", 0, 2, "\xff\xff"
	head := binary.BigEndian.AppendUint64([]byte(signature), flagsAndExtension)
	head = binary.BigEndian.AppendUint16(head, columns)
	head = append(binary.BigEndian.AppendUint32(head, uint32(len(file.Digest))), file.Digest...)
	head = binary.BigEndian.AppendUint32(head, uint32(file.Size()))
	row := io.MultiReader(bytes.NewReader(head), io.NewSectionReader(file, 0, file.Size()), bytes.NewReader([]byte(trailer)))

	err := pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		_, err := conn.Conn().PgConn().CopyFrom(ctx, row, "COPY artifacts (digest, body) FROM STDIN (FORMAT binary)")
		return err
	})
	if store.Violates(err, "artifacts_pkey") {
		return nil // Another upload has just stored the same bytes.
	}
	return err
}

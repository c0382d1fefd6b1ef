package stock

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// InstallRuntimes lists the builds that this release pins. It fetches none of them.
func InstallRuntimes(ctx context.Context, q *db.Queries) error {
	return season.Each(fetch.RuntimeKinds(), nil, func(kind string) error {
		pin, _ := fetch.Runtime(kind)
		return q.InsertPinnedRuntime(ctx, pin.Digest, kind, pin.Package+" "+pin.Version)
	})
}

// UploadRuntime stores a build, which the workers then check by getting it ready.
// Sending a build that is known only supplies or mends its file.
func UploadRuntime(ctx context.Context, s *season.Service, actor uuid.UUID, kind, label string, build []byte) (digest string, err error) {
	if len(build) == 0 {
		return "", refusal.Invalid.New("RUNTIME_INVALID", "the file is empty")
	}
	file := blobs.FileOf(build)
	if err := s.Blobs.PutFile(ctx, file); err != nil {
		return "", err
	}
	label = cmp.Or(store.Text(strings.Join(strings.Fields(label), " ")), "uploaded")
	return file.Digest, pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		if err := q.InsertUploadedRuntime(ctx, file.Digest, kind, label); err != nil {
			return err
		}
		if known, err := q.Runtime(ctx, file.Digest); err != nil || known.Kind != kind {
			return cmp.Or(err, refusal.Conflict.New("runtime_mismatch", "that file is a build for %s, not for %s", known.Kind, kind))
		}
		if err := q.NoteFetchFault(ctx, file.Digest, ""); err != nil {
			return err
		}
		return auditlog.Write(ctx, conn, actor, "runtime.upload", uuid.Nil, kind, map[string]any{"digest": file.Digest, "label": label})
	})
}

// AcceptedRuntime finds a build that seasons may use.
func AcceptedRuntime(ctx context.Context, q *db.Queries, digest string) (db.Runtime, error) {
	build, err := q.Runtime(ctx, digest)
	if err == nil && build.Status != lifecycle.Accepted {
		return build, refusal.Conflict.New("runtime_not_accepted", "a build must pass its check before it is used, and this one's status is %s", build.Status)
	}
	return build, store.OrUnknown(err, "runtime")
}

// changeRuntimes makes admins' changes to the list of builds take turns.
func changeRuntimes(ctx context.Context, s *season.Service, change func(pgx.Tx, *db.Queries) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		if err := q.LockName(ctx, "runtimes"); err != nil {
			return err
		}
		return change(conn, q)
	})
}

// ActivateRuntime makes an accepted build the one that new seasons take. With
// this release's own, they go back to taking that of whichever release runs.
func ActivateRuntime(ctx context.Context, s *season.Service, actor uuid.UUID, digest string) error {
	return changeRuntimes(ctx, s, func(conn pgx.Tx, q *db.Queries) error {
		build, err := AcceptedRuntime(ctx, q, digest)
		if err != nil {
			return err
		}
		previous, err := store.DefaultRuntime(ctx, q, build.Kind)
		if err != nil {
			return err
		}
		err = q.DeactivateRuntimes(ctx, build.Kind)
		if pin, _ := fetch.Runtime(build.Kind); err == nil && pin.Digest != digest {
			err = q.ActivateRuntime(ctx, digest)
		}
		if err != nil {
			return err
		}
		change := auditlog.Change{Field: "runtime", From: previous, To: digest}
		return auditlog.Write(ctx, conn, actor, "runtime.activate", uuid.Nil, build.Kind, map[string]any{"changes": []auditlog.Change{change}})
	})
}

// RemoveRuntime forgets an uploaded build that no season has used. The collector then deletes its file.
func RemoveRuntime(ctx context.Context, s *season.Service, actor uuid.UUID, digest string) error {
	return changeRuntimes(ctx, s, func(conn pgx.Tx, q *db.Queries) error {
		build, err := q.Runtime(ctx, digest)
		switch {
		case err != nil:
			return store.OrUnknown(err, "runtime")
		case !build.Uploaded:
			return refusal.Conflict.New("runtime_in_use", "that build came with Rung, and stays")
		case build.Active:
			return refusal.Conflict.New("runtime_in_use", "new seasons take that build; activate another first")
		}
		if err = q.DeleteRuntime(ctx, digest); store.Violates(err, "season_runtimes_digest_fkey") {
			return refusal.Conflict.New("runtime_in_use", "a season uses that build, or has used it, and its matches cannot be played again without it")
		} else if err != nil {
			return err
		}
		return auditlog.Write(ctx, conn, actor, "runtime.remove", uuid.Nil, build.Kind, map[string]any{"digest": digest, "label": build.Label})
	})
}

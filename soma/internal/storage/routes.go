package storage

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

type routes struct{ *web.API }

// Mount adds the routes that show and set quotas.
func Mount(api *web.API) {
	const tag web.Tag = "Storage"
	r := routes{api}
	web.Route(api, tag.Op(auth.Reader, "GET /me/storage", "get-my-storage", "What the caller stores, and may store"), r.mine)
	web.Route(api, tag.Op(auth.Admin, "GET /admin/storage", "get-storage", "What an account stores, and may store"), r.show)
	web.Route(api, tag.Op(auth.Admin, "PUT /admin/storage", "set-quota", "Set the storage quota of one account, or of all"), r.setQuota)
}

func (r routes) mine(ctx context.Context, _ *route.None) (client.Storage, error) {
	return UseOf(ctx, r.DB, auth.From(ctx).UserID.String())
}

func (r routes) show(ctx context.Context, in *struct {
	Handle string `query:"handle" maxLength:"100" doc:"Without it, only the quota of the accounts that have none of their own."`
}) (client.Storage, error) {
	account, _, err := r.find(ctx, in.Handle)
	if err != nil {
		return client.Storage{}, err
	}
	return UseOf(ctx, r.DB, account)
}

// find returns the account that has a handle, and the handle as it is stored.
func (r routes) find(ctx context.Context, handle string) (account, stored string, err error) {
	if handle == "" {
		return everyone, "", nil
	}
	user, err := db.New(r.DB).UserByHandle(ctx, handle)
	if err == nil && (user.Role == "team" || user.Role == "baseline") {
		err = refusal.Invalid.New("not_a_person", "%s is not a person; a team's entry counts toward the quota of the member who sends it", user.Handle)
	}
	return user.ID.String(), user.Handle, store.OrUnknown(err, "user")
}

func (r routes) setQuota(ctx context.Context, in *struct{ Body client.QuotaChange }) (client.Storage, error) {
	account, handle, err := r.find(ctx, in.Body.Handle)
	if err != nil {
		return client.Storage{}, err
	}
	var after client.Storage
	err = pgx.BeginFunc(ctx, r.DB, func(tx pgx.Tx) error {
		before, err := UseOf(ctx, tx, account)
		if err != nil {
			return err
		}
		if err := saveQuota(ctx, db.New(tx), account, in.Body.Bytes); err != nil {
			return err
		}
		if after, err = UseOf(ctx, tx, account); err != nil {
			return err
		}
		action := "user.quota"
		if account == everyone {
			action = "storage.quota"
		}
		return web.Audit(ctx, tx, action, uuid.Nil, handle, auditlog.Changed(quotaOf(before), quotaOf(after)))
	})
	return after, err
}

func saveQuota(ctx context.Context, q *db.Queries, account string, bytes *int64) error {
	if bytes == nil {
		return q.ResetQuota(ctx, account)
	}
	return q.SetQuota(ctx, account, *bytes)
}

func quotaOf(use client.Storage) map[string]int64 {
	return map[string]int64{"quota_bytes": use.QuotaBytes}
}

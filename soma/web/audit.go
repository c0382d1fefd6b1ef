package web

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/store/db"
)

// Audit adds a line to the audit log in the transaction of the write that it
// records. The actor is the caller in ctx, or else the server. An action reads
// like "board.enable". Season may be [uuid.Nil], and detail nil.
func Audit(ctx context.Context, tx pgx.Tx, action string, season uuid.UUID, target string, detail any) error {
	if detail == nil {
		detail = struct{}{}
	}
	encoded, err := json.Marshal(detail)
	if err != nil {
		return err
	}
	return db.New(tx).Audit(ctx, db.AuditParams{
		ActorID: orNull(auth.From(ctx).UserID), Action: action, SeasonID: orNull(season), Target: target, Detail: encoded,
	})
}

func orNull(id uuid.UUID) *uuid.UUID {
	if id == uuid.Nil {
		return nil
	}
	return &id
}

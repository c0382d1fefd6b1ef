// Package auditlog records who changed what, for admins to read.
package auditlog

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/store/db"
)

// Write adds a line in the transaction of the write that it records. An action reads like
// "board.enable". The actor is [uuid.Nil] for the server itself. Season may be that too, and detail nil.
func Write(ctx context.Context, tx pgx.Tx, actor uuid.UUID, action string, season uuid.UUID, target string, detail any) error {
	if detail == nil {
		detail = struct{}{}
	}
	encoded, err := json.Marshal(detail)
	if err != nil {
		return err
	}
	return db.New(tx).Audit(ctx, db.AuditParams{
		ActorID: orNull(actor), Action: action, SeasonID: orNull(season), Target: target, Detail: encoded,
	})
}

func orNull(id uuid.UUID) *uuid.UUID {
	if id == uuid.Nil {
		return nil
	}
	return &id
}

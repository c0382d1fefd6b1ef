package web

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
)

// Audit adds a line to the audit log in the transaction of the write that it
// records. The actor is the caller in ctx, or else the server. An action reads
// like "board.enable". Season may be [uuid.Nil], and detail nil.
func Audit(ctx context.Context, tx pgx.Tx, action string, season uuid.UUID, target string, detail any) error {
	return auditlog.Write(ctx, tx, auth.From(ctx).UserID, action, season, target, detail)
}

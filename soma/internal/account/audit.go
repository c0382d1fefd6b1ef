package account

import (
	"context"
	"math"
	"strconv"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

type seasonAuditInput struct {
	web.InSeason
	client.Page
}

func (s *Service) mountAudit() {
	web.Route(s.api, web.Op{Pattern: "GET /v1/admin/audit", ID: "get-audit-log", Summary: "What admins have done, newest first", Tag: tagAdmin, Access: web.Admin},
		func(ctx context.Context, in *client.Page) (*web.JSON[client.AuditLog], error) {
			return web.Reply(s.auditLog(ctx, nil, *in))
		})
	web.Route(s.api, web.Op{Pattern: "GET " + web.SeasonPath + "/audit", ID: "get-season-audit-log", Summary: "What admins have done to a season",
		Tag: tagAdmin, Access: web.SeasonAdmin},
		func(ctx context.Context, in *seasonAuditInput) (*web.JSON[client.AuditLog], error) {
			return web.Reply(s.auditLog(ctx, new(web.SeasonID(ctx)), in.Page))
		})
}

func (s *Service) auditLog(ctx context.Context, season *uuid.UUID, page client.Page) (log client.AuditLog, err error) {
	before := int64(math.MaxInt64)
	if page.Cursor != "" {
		if before, err = strconv.ParseInt(page.Cursor, 10, 64); err != nil {
			return log, web.Invalid("invalid_cursor", "the cursor is not a next_cursor of this list")
		}
	}
	rows, err := s.q.AuditLines(ctx, before, season, int32(page.Limit+1))
	if len(rows) > page.Limit {
		rows = rows[:page.Limit]
		log.NextCursor = strconv.FormatInt(rows[page.Limit-1].ID, 10)
	}
	log.Lines = make([]client.AuditLine, len(rows))
	for i, row := range rows {
		log.Lines[i] = client.AuditLine{At: row.At, Actor: row.Actor, Action: row.Action, Season: row.Season, Subject: row.Target, Detail: row.Detail}
	}
	return log, err
}

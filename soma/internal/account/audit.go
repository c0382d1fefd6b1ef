package account

import (
	"context"
	"math"
	"regexp"
	"strconv"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (s *Service) auditLog(ctx context.Context, in *client.Page) (client.AuditLog, error) {
	return s.readLog(ctx, nil, *in)
}

func (s *Service) seasonAuditLog(ctx context.Context, in *struct {
	web.InSeason
	client.Page
}) (client.AuditLog, error) {
	return s.readLog(ctx, new(web.SeasonID(ctx)), in.Page)
}

func (s *Service) readLog(ctx context.Context, season *uuid.UUID, page client.Page) (log client.AuditLog, err error) {
	before := int64(math.MaxInt64)
	if page.Cursor != "" {
		if before, err = strconv.ParseInt(page.Cursor, 10, 64); err != nil {
			return log, refusal.Invalid.New("invalid_cursor", "the cursor is not a next_cursor of this list")
		}
	}
	rows, err := s.q.AuditLines(ctx, before, season, int32(page.Limit+1))
	if err != nil {
		return log, err
	}
	if len(rows) > page.Limit {
		rows = rows[:page.Limit]
		log.NextCursor = strconv.FormatInt(rows[page.Limit-1].ID, 10)
	}
	log.Lines = route.Each(rows, func(row db.AuditLinesRow) client.AuditLine {
		return client.AuditLine{At: row.At, Actor: row.Actor, Action: row.Action, Season: row.Season, Subject: row.Target, Detail: row.Detail}
	})
	return log, s.nameIDs(ctx, season, log.Lines)
}

var idPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// nameIDs gives each line the names of the ids in it. Names are looked up when
// the log is read, so that those of a deleted account are gone from it too.
func (s *Service) nameIDs(ctx context.Context, season *uuid.UUID, lines []client.AuditLine) error {
	var ids []uuid.UUID
	linesWith := map[string][]int{}
	for i, line := range lines {
		lines[i].Names = map[string]client.AuditName{}
		for _, id := range idPattern.FindAllString(line.Subject+" "+string(line.Detail), -1) {
			ids = append(ids, uuid.MustParse(id))
			linesWith[id] = append(linesWith[id], i)
		}
	}
	rows, err := s.q.AuditNames(ctx, ids, season)
	for _, row := range rows {
		for _, i := range linesWith[row.ID.String()] {
			lines[i].Names[row.ID.String()] = client.AuditName{Kind: row.Kind, Name: row.Name}
		}
	}
	return err
}

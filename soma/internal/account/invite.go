package account

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/classlist"
	"github.com/rung-ladder/rung/soma/internal/web"
)

var errDryRun = errors.New("a dry run is rolled back")

// invite takes a whole list or none of it. Sending it again changes nothing,
// but gives a further link for each account that nobody has taken over.
func (s *Service) invite(ctx context.Context, in *struct {
	web.InSeason
	client.ListOptions
	RawBody []byte `contentType:"text/csv"`
}) (client.Enrolment, error) {
	list, err := classlist.Read(in.RawBody, in.ListOptions)
	if errors.Is(err, classlist.ErrLogin) {
		return client.Enrolment{}, refusal.Invalid.New("handle_invalid", "%v", err)
	} else if err != nil {
		return client.Enrolment{}, refusal.Invalid.New("invalid_csv", "%v", err)
	}
	var result client.Enrolment
	err = s.editList(ctx, web.SeasonID(ctx), func(l *listEdit) (err error) {
		if result, err = l.take(ctx, list, in.ListOptions); err == nil && in.DryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return result, err
}

// atLine puts a line's number before the detail of a refusal.
func atLine(line int, err error) error {
	if refused, ok := refusal.As(err); ok {
		return refused.Class.New(refused.Code, "line %d: %s", line, refused.Detail)
	}
	return err
}

func eachRow(ctx context.Context, rows []*listRow, step func(context.Context, *listRow) error) error {
	for _, row := range rows {
		if err := step(ctx, row); err != nil {
			return atLine(row.Line, err)
		}
	}
	return nil
}

func (l *listEdit) take(ctx context.Context, list classlist.List, opts client.ListOptions) (result client.Enrolment, err error) {
	before, err := l.ClassList(ctx, l.season)
	if err != nil {
		return result, err
	}
	rows := matchRows(list.People, before)
	if err := l.keepAccounts(ctx, rows); err != nil {
		return result, err
	}
	if err := l.freeHandles(ctx, rows); err != nil {
		return result, err
	}
	// Every handle that a row asks for is given out before any is made up.
	for _, step := range []func(context.Context, *listRow) error{l.takeHandle, l.takeNearHandle, l.saveRow} {
		if err := eachRow(ctx, rows, step); err != nil {
			return result, err
		}
	}
	if err := l.DropReplacedRows(ctx, l.season); err != nil {
		return result, err
	}
	if list.HasTeams {
		if err := l.placeInTeams(ctx, rows, before); err != nil {
			return result, err
		}
	}
	if opts.Confirm {
		if err := l.confirmRows(ctx, rows); err != nil {
			return result, err
		}
	}
	if !opts.DryRun {
		if err := l.giveLinks(ctx, rows); err != nil {
			return result, err
		}
	}
	return l.report(ctx, rows, list.Report)
}

// A listing is what the audit log records of a participant.
type listing struct {
	Account string `json:"account"`
	ID      string `json:"participant_id"`
	Name    string `json:"name"`
	Team    string `json:"team"`
}

func listingOf(p *db.ClassListRow) (l listing) {
	if p != nil {
		l = listing{"", p.ParticipantID, p.Name, cmp.Or(p.TeamName, p.Team)}
	}
	return l
}

// changes lists what a row did to its participant.
func (row *listRow) changes(now db.ClassListRow) []auditlog.Change {
	from, to := listingOf(row.was), listingOf(&now)
	if row.was == nil {
		to.Account = "added"
	} else if row.was.ID != now.ID {
		to.Account = "replaced"
	}
	changes := auditlog.Changes(from, to)
	for i := range changes {
		changes[i].Of = now.ID.String()
	}
	return changes
}

// report checks the season's list as it now is, and records what changed.
func (l *listEdit) report(ctx context.Context, rows []*listRow, report client.ListReport) (client.Enrolment, error) {
	after, err := l.ClassList(ctx, l.season)
	if err == nil {
		err = checkIDs(rows, after)
	}
	if err != nil {
		return client.Enrolment{}, err
	}
	byUser := lo.KeyBy(rows, func(row *listRow) uuid.UUID { return row.user.ID })
	result, changes, links := client.Enrolment{Report: report}, []auditlog.Change{}, 0
	for _, now := range after {
		row := byUser[now.ID]
		if row == nil {
			result.Report.Unlisted = append(result.Report.Unlisted, now.Handle)
			continue
		}
		changed := row.changes(now)
		changes = append(changes, changed...)
		if row.was == nil {
			result.Report.Added++
		} else if len(changed) > 0 {
			result.Report.Changed++
		}
		if row.link != "" {
			links++
		}
		result.Participants = append(result.Participants, row.describe(now))
	}
	return result, l.audit(ctx, "participants.invite", "", map[string]any{"changes": changes, "links": links})
}

func (row *listRow) describe(now db.ClassListRow) client.Participant {
	described := describeParticipant(now)
	described.InvitationURL, described.Email = row.link, row.Email
	if row.Email == "" && row.isAddress() {
		described.Email = row.Login
	}
	return described
}

// checkIDs refuses a row whose id is another participant's, since marks are handed in by id.
func checkIDs(rows []*listRow, participants []db.ClassListRow) error {
	holders := map[string][]db.ClassListRow{}
	for _, p := range participants {
		if key := naming.Key(p.ParticipantID); key != "" {
			holders[key] = append(holders[key], p)
		}
	}
	for _, row := range rows {
		for _, holder := range holders[naming.Key(row.ID)] {
			if holder.ID != row.user.ID && !holder.Deleted {
				return refusal.Conflict.New("participant_id_taken",
					"line %d: the id %q belongs to %s; if that participant is a mistake, remove them first", row.Line, row.ID, holder.Handle)
			}
		}
	}
	return nil
}

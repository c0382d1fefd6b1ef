package account

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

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
	byUser := map[uuid.UUID]*listRow{}
	for _, row := range rows {
		byUser[row.user.ID] = row
	}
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

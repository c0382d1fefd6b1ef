package account

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/account/db"
	"github.com/rung-ladder/rung/soma/internal/web"
)

type inviteInput struct {
	web.InSeason
	RawBody []byte `contentType:"text/csv"`
}

// invite takes a whole list or none of it. Sending it again changes nothing,
// but gives a further link for each account that nobody has taken over.
func (s *Service) invite(ctx context.Context, in *inviteInput) (*web.JSON[client.ParticipantList], error) {
	rows, err := readList(in.RawBody)
	if err != nil {
		return nil, err
	}
	links := map[uuid.UUID]string{}
	err = s.write(ctx, func(t txn) error {
		// The season's own lock is left free, since a long list would hold up its ratings.
		if err := t.LockList(ctx, web.SeasonID(ctx).String()); err != nil {
			return err
		}
		users := make([]uuid.UUID, len(rows))
		for i, row := range rows {
			user, link, err := t.enrol(ctx, row)
			if err != nil {
				return atLine(row.line, err)
			}
			users[i], links[user] = user, link
		}
		// Everyone has left their old team by now, so a swap overfills none.
		for i, row := range rows {
			if err := t.placeInTeam(ctx, users[i], row.team); err != nil {
				return atLine(row.line, err)
			}
		}
		return t.audit(ctx, "participants.invite", "", map[string]int{"rows": len(rows)})
	})
	if err != nil {
		return nil, err
	}
	return web.Reply(s.listParticipants(ctx, links))
}

// enrol admits one row's person, and returns a link if their account awaits them.
func (t txn) enrol(ctx context.Context, row listRow) (id uuid.UUID, url string, err error) {
	season := web.SeasonID(ctx)
	user, err := findPerson(ctx, t.Queries, row.handle)
	if client.StatusOf(err) == http.StatusNotFound {
		user, err = t.createUser(ctx, db.CreateUserParams{Handle: row.handle, Role: roleCompetitor, DisplayName: row.name, InvitedTo: &season})
	}
	if err != nil {
		return id, "", err
	}
	if err := t.AddParticipant(ctx, season, user.ID, row.participantID); err != nil {
		return id, "", err
	}
	if row.team != "" {
		if err := t.LeaveSeasonTeams(ctx, season, user.ID); err != nil {
			return id, "", err
		}
	}
	if unclaimed, err := t.Unclaimed(ctx, user.ID, season); err != nil || !unclaimed {
		return user.ID, "", err
	}
	link, err := t.makeLink(ctx, user, kindInvitation)
	return user.ID, link.URL, err
}

// placeInTeam puts a user in the season's team of that name, which it makes if
// need be. Where another has the handle, a suffix is added to it: a
// season's admin must not be able to put anyone in a team that is not theirs.
func (t txn) placeInTeam(ctx context.Context, user uuid.UUID, name string) error {
	if name == "" {
		return nil
	}
	season := web.SeasonID(ctx)
	team, err := t.SeasonTeam(ctx, season, name)
	if errors.Is(err, pgx.ErrNoRows) {
		stem := handleFrom(name, maxHandle-9)
		handles := []string{stem, stem + "-" + uuid.NewString()[:4], "team-" + uuid.NewString()[:8]}
		for _, handle := range slices.DeleteFunc(handles, func(h string) bool { return checkHandle(h) != nil }) {
			team, err = t.createUser(ctx, db.CreateUserParams{Handle: handle, Role: roleTeam, DisplayName: name, InvitedTo: &season})
			if client.StatusOf(err) != http.StatusConflict {
				break
			}
		}
	}
	if err != nil {
		return err
	}
	// The team is a participant too, which is how a submission finds it.
	if err := t.AddParticipant(ctx, season, team.ID, ""); err != nil {
		return err
	}
	return t.putMember(ctx, team, user, true)
}

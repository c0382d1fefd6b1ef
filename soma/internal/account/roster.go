package account

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// forEach does one audited thing to each of the named users, or to none.
func (s *Service) forEach(ctx context.Context, in *web.SeasonBody[client.Logins], action string, do func(txn, db.User) error) error {
	return s.write(ctx, func(t txn) error {
		for _, handle := range in.Body.Logins {
			user, err := findPerson(ctx, t.Queries, handle)
			if err != nil {
				return err
			}
			if err := do(t, user); err != nil {
				return err
			}
			if err := t.audit(ctx, action, user.Handle, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

func describeParticipant(row db.ClassListRow) client.Participant {
	return client.Participant{
		Handle: row.Handle, DisplayName: cmp.Or(row.Name, row.DisplayName), ParticipantID: row.ParticipantID,
		Team: row.Team, TeamName: row.TeamName, Deadline: row.CloseAt, Joined: row.Joined, Existing: row.Existing,
	}
}

func (s *Service) participants(ctx context.Context, _ *web.InSeason) (client.ParticipantList, error) {
	rows, err := s.q.ClassList(ctx, web.SeasonID(ctx))
	if err != nil {
		return client.ParticipantList{}, err
	}
	standing, err := s.q.EntrantTeams(ctx, web.SeasonID(ctx))
	if err != nil {
		return client.ParticipantList{}, err
	}
	entrants := lo.KeyBy(standing, func(row db.EntrantTeamsRow) uuid.UUID { return row.UserID })
	resettable, err := s.resettable(ctx, rows)
	list := client.ParticipantList{Participants: make([]client.Participant, len(rows))}
	for i, row := range rows {
		p, stands := describeParticipant(row), entrants[row.ID]
		p.Team, p.TeamName, p.Disqualified = stands.Team, stands.TeamName, stands.Disqualified
		if team := stands.TeamDeadline; team != nil && (p.Deadline == nil || team.After(*p.Deadline)) {
			p.Deadline = team
		}
		p.Resettable = resettable[row.ID]
		list.Participants[i] = p
	}
	return list, err
}

func (s *Service) addParticipants(ctx context.Context, in *web.SeasonBody[client.Logins]) (client.ParticipantList, error) {
	if err := s.forEach(ctx, in, "participant.add", func(t txn, user db.User) error {
		return t.admit(ctx, web.SeasonID(ctx), user.ID)
	}); err != nil {
		return client.ParticipantList{}, err
	}
	if err := s.config.SettleLineup(ctx, web.SeasonID(ctx)); err != nil {
		return client.ParticipantList{}, err
	}
	return s.participants(ctx, nil)
}

// admit lists a user. One who was removed gets back their id, name, extension and team.
func (t txn) admit(ctx context.Context, season, user uuid.UUID) error {
	teams, err := t.RestoreParticipant(ctx, season, user)
	for i := 0; i < len(teams) && err == nil; i++ {
		err = t.putMember(ctx, teams[i], user, true)
	}
	if err != nil {
		return err
	}
	return t.AddParticipant(ctx, season, user, "")
}

func (s *Service) removeParticipants(ctx context.Context, in *web.SeasonBody[client.Logins]) error {
	var removed []uuid.UUID
	err := s.forEach(ctx, in, "participant.remove", func(t txn, user db.User) error {
		removed = append(removed, user.ID)
		if err := t.RememberParticipant(ctx, web.SeasonID(ctx), user.ID); err != nil {
			return err
		}
		if err := t.LeaveSeasonTeams(ctx, web.SeasonID(ctx), user.ID); err != nil {
			return err
		}
		return t.RemoveParticipant(ctx, web.SeasonID(ctx), user.ID)
	})
	if err != nil {
		return err
	}
	return s.config.SettleLineup(ctx, web.SeasonID(ctx), removed...)
}

func (s *Service) seasonAdmins(ctx context.Context, _ *web.InSeason) (client.Logins, error) {
	handles, err := s.q.SeasonAdmins(ctx, web.SeasonID(ctx))
	return client.Logins{Logins: handles}, err
}

func (s *Service) addSeasonAdmins(ctx context.Context, in *web.SeasonBody[client.Logins]) error {
	return s.forEach(ctx, in, "season_admin.add", func(t txn, user db.User) error {
		if err := t.voidSeasonLinks(ctx, user, web.SeasonID(ctx)); err != nil {
			return err
		}
		return t.AddSeasonAdmin(ctx, web.SeasonID(ctx), user.ID)
	})
}

func (s *Service) removeSeasonAdmins(ctx context.Context, in *web.SeasonBody[client.Logins]) error {
	return s.forEach(ctx, in, "season_admin.remove", func(t txn, user db.User) error {
		return t.RemoveSeasonAdmin(ctx, web.SeasonID(ctx), user.ID)
	})
}

package account

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
)

const (
	maxTeamSize  = 20
	maxUserTeams = 20
)

func describeTeam(ctx context.Context, q *db.Queries, team db.User) (client.Team, error) {
	described := client.Team{Handle: team.Handle, DisplayName: team.DisplayName, Fixed: team.InvitedTo != nil, Members: []string{}, Invited: []string{}}
	members, err := q.Members(ctx, team.ID)
	for _, member := range members {
		if member.Joined {
			described.Members = append(described.Members, member.Handle)
		} else {
			described.Invited = append(described.Invited, member.Handle)
		}
	}
	return described, err
}

func (s *Service) teams(ctx context.Context, _ *route.None) (client.TeamList, error) {
	rows, err := s.q.TeamsOf(ctx, auth.From(ctx).UserID)
	teams := make([]client.Team, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		teams[i], err = describeTeam(ctx, s.q, rows[i].User)
	}
	return client.TeamList{Teams: teams}, err
}

// putMember adds a member, or an invitation, within the limits.
func (t txn) putMember(ctx context.Context, team db.User, user uuid.UUID, joined bool) error {
	if err := t.PutMember(ctx, team.ID, user, joined); err != nil {
		return err
	}
	members, err := t.Members(ctx, team.ID)
	if err != nil {
		return err
	}
	if len(members) > maxTeamSize {
		return refusal.Conflict.New("team_full", "%s would have more than %d members, invitations included", team.Handle, maxTeamSize)
	}
	if user != auth.From(ctx).UserID {
		return nil
	}
	teams, err := t.TeamsOf(ctx, user)
	if len(slices.DeleteFunc(teams, func(row db.TeamsOfRow) bool { return !row.Joined })) > maxUserTeams {
		return refusal.Conflict.New("too_many_teams", "you can be in at most %d teams", maxUserTeams)
	}
	return err
}

func (s *Service) createTeam(ctx context.Context, in *route.JSON[client.NewTeam]) (client.Team, error) {
	return answer(ctx, s, func(t txn) (client.Team, error) {
		team, err := t.createTeam(ctx, db.CreateUserParams{Handle: in.Body.Handle, DisplayName: in.Body.DisplayName})
		if err == nil {
			err = t.putMember(ctx, team, auth.From(ctx).UserID, true)
		}
		if err != nil {
			return client.Team{}, err
		}
		return describeTeam(ctx, t.Queries, team)
	})
}

type memberInput struct {
	Team   string `path:"team" maxLength:"100"`
	Handle string `path:"handle" maxLength:"100"`
}

// A membership is where one user stands with one team, which is locked.
type membership struct {
	team, user      db.User
	invited, joined bool
	// managed means that the caller is an admin over the team.
	managed bool
}

func (t txn) membership(ctx context.Context, in *memberInput) (m membership, err error) {
	if m.team, err = t.UserByHandle(ctx, in.Team); err != nil {
		return m, store.OrUnknown(err, "team")
	}
	if m.team.Role != roleTeam {
		return m, refusal.Unknown("team")
	}
	if _, err := t.LockUser(ctx, m.team.ID); err != nil {
		return m, err
	}
	caller := auth.From(ctx)
	m.managed = caller.Admin || m.team.InvitedTo != nil && caller.AdminOf(*m.team.InvitedTo)
	if !m.managed && m.team.InvitedTo != nil {
		return m, refusal.Forbidden.New("forbidden", "a season's organiser made this team, and only they can change it")
	}
	if m.user, err = findPerson(ctx, t.Queries, in.Handle); err != nil {
		return m, err
	}
	members, err := t.Members(ctx, m.team.ID)
	if i := slices.IndexFunc(members, func(row db.MembersRow) bool { return row.ID == m.user.ID }); i >= 0 {
		m.invited, m.joined = !members[i].Joined, members[i].Joined
	}
	return m, err
}

func (s *Service) addMember(ctx context.Context, in *memberInput) (client.Team, error) {
	caller := auth.From(ctx)
	described, err := answer(ctx, s, func(t txn) (none client.Team, err error) {
		m, err := t.membership(ctx, in)
		if err != nil {
			return none, err
		}
		accepts := m.invited && m.user.ID == caller.UserID
		switch {
		case m.managed:
			err = t.audit(ctx, "team.add", m.team.Handle, map[string]uuid.UUID{"user_id": m.user.ID})
		case accepts:
			err = t.checkTeamOpen(ctx, m.team)
		case !caller.Owns(m.team.ID):
			err = refusal.Forbidden.New("forbidden", "only a member can invite someone to %s", m.team.Handle)
		}
		if err == nil && !m.joined {
			err = entrant.CheckJoining(ctx, t.tx, m.team.ID, db.TeamMembersRow{ID: m.user.ID, Handle: m.user.Handle}, auth.From(ctx).Sees)
		}
		if err != nil {
			return none, err
		}
		if err := t.putMember(ctx, m.team, m.user.ID, m.managed || accepts); err != nil {
			return none, err
		}
		return describeTeam(ctx, t.Queries, m.team)
	})
	if err == nil {
		err = s.settleSeasonOf(ctx, in.Team)
	}
	return described, err
}

// checkTeamOpen keeps anyone from gaining a team's result by joining after the deadline.
func (t txn) checkTeamOpen(ctx context.Context, team db.User) error {
	judged, err := t.TeamIsBeingJudged(ctx, team.ID)
	if judged {
		return refusal.Conflict.New("team_frozen", "%s has an entry in a season that is past its deadline; only an admin can add to it", team.Handle)
	}
	return err
}

func (s *Service) removeMember(ctx context.Context, in *memberInput) error {
	caller := auth.From(ctx)
	err := s.write(ctx, func(t txn) error {
		m, err := t.membership(ctx, in)
		if err != nil {
			return err
		}
		takesBack := caller.Owns(m.team.ID) && !m.joined
		if !m.managed && m.user.ID != caller.UserID && !takesBack {
			return refusal.Forbidden.New("forbidden", "only an admin can remove another member")
		}
		if !m.managed && m.joined {
			if err := entrant.Leaving(ctx, t.tx, m.team.ID, m.user.ID); err != nil {
				return err
			}
		}
		if removed, err := t.RemoveMember(ctx, m.team.ID, m.user.ID); err != nil {
			return err
		} else if removed == 0 {
			return refusal.Unknown("member")
		}
		if !m.managed {
			return nil
		}
		return t.audit(ctx, "team.remove", m.team.Handle, map[string]uuid.UUID{"user_id": m.user.ID})
	})
	if err != nil {
		return err
	}
	return s.settleSeasonOf(ctx, in.Team)
}

// settleSeasonOf has the season whose organiser made a team, if one did, follow a change of its members.
func (s *Service) settleSeasonOf(ctx context.Context, handle string) error {
	team, err := s.q.UserByHandle(ctx, handle)
	if err != nil || team.InvitedTo == nil {
		return err
	}
	return s.config.SettleLineup(ctx, *team.InvitedTo)
}

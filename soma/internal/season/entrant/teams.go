package entrant

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// CheckJoining refuses a new member who is not free to stand for a team in each
// running season that it is in. The refusal names only seasons that whoever asks sees.
func CheckJoining(ctx context.Context, conn pgx.Tx, team uuid.UUID, m db.TeamMembersRow, sees func(season uuid.UUID, visibility string) bool) error {
	q := db.New(conn)
	return eachSeasonOf(ctx, q, team, func(s season.Season, row db.SeasonsOfTeamRow) error {
		name := "a season that the team is in"
		if sees(s.ID, s.Visibility) {
			name = s.Slug
		}
		if row.Disqualified && !row.MadeIt {
			return refusal.Conflict.New("disqualified", "the team is disqualified from %s, and so would be whoever joined it", name)
		}
		// The organiser's team comes before one that the person chose.
		if e, err := entrantOf(ctx, q, s.ID, m.ID); err != nil || row.MadeIt && e.takesPart && !e.Placed {
			return err
		}
		return checkMember(ctx, q, s, name, team, m)
	})
}

// eachSeasonOf checks each running season that a team is in.
func eachSeasonOf(ctx context.Context, q *db.Queries, team uuid.UUID, check func(season.Season, db.SeasonsOfTeamRow) error) error {
	rows, err := q.SeasonsOfTeam(ctx, team)
	return season.Each(rows, err, func(row db.SeasonsOfTeamRow) error {
		s, err := season.Decode(row.Season, nil)
		if err != nil {
			return err
		}
		return check(s, row)
	})
}

// Leaving is called before a member leaves a team of their own accord. It refuses
// if a running season needs them to stay, and keeps their place in closed ones.
func Leaving(ctx context.Context, conn pgx.Tx, team, user uuid.UUID) error {
	q := db.New(conn)
	err := eachSeasonOf(ctx, q, team, func(s season.Season, row db.SeasonsOfTeamRow) error {
		return checkLeaving(ctx, q, s, Applicant{User: user, Owner: team, At: row.Now})
	})
	if err != nil {
		return err
	}
	return q.KeepPlacesInClosedSeasons(ctx, user, team)
}

func checkLeaving(ctx context.Context, q *db.Queries, s season.Season, a Applicant) error {
	if e, err := entrantOf(ctx, q, s.ID, a.User); err != nil || !e.standsFor(a.Owner) {
		return err
	}
	deadline, _, err := Deadline(ctx, q, s, a)
	if err != nil {
		return err
	}
	versions, err := q.VersionsOfOwner(ctx, a.Owner, s.ID)
	if err != nil {
		return err
	}
	last, err := lastToStand(ctx, q, s.ID, a)
	switch {
	case err != nil:
		return err
	case !a.At.Before(deadline), s.CloseRequestedAt != nil:
		return refusal.Conflict.New("team_frozen", "the team's entry is yours in %s, which is past its deadline; you can leave once it has closed", s.Slug)
	case slices.ContainsFunc(versions, func(v db.Version) bool { return v.Status == lifecycle.Disqualified }):
		return refusal.Conflict.New("team_frozen", "the team has a disqualified version in %s; you can leave once that has closed", s.Slug)
	case last && slices.ContainsFunc(versions, season.HasPlace):
		return refusal.Conflict.New("last_member", "you are the last who stands for the team's entry in %s; withdraw it before you leave", s.Slug)
	}
	return nil
}

// lastToStand reports whether no other member stands for the applicant's team.
func lastToStand(ctx context.Context, q *db.Queries, seasonID uuid.UUID, a Applicant) (bool, error) {
	members, err := q.TeamMembers(ctx, a.Owner)
	if err != nil {
		return false, err
	}
	for _, m := range members {
		e, err := entrantOf(ctx, q, seasonID, m.ID)
		if err != nil || m.ID != a.User && e.standsFor(a.Owner) && !e.Disqualified {
			return false, err
		}
	}
	return true, nil
}

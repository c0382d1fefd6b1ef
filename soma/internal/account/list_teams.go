package account

import (
	"context"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/store/db"
)

// placeInTeams puts each row in the team that it names, or in none.
func (l *listEdit) placeInTeams(ctx context.Context, rows []*listRow, before []db.ClassListRow) error {
	teams, err := l.findTeams(ctx, rows, before)
	if err != nil {
		return err
	}
	moving := slices.DeleteFunc(slices.Clone(rows), func(row *listRow) bool {
		return row.was != nil && row.was.Team == teams[naming.Key(row.Team)].Handle
	})
	// All leave before any joins, so that a swap overfills no team.
	if err := eachRow(ctx, moving, func(ctx context.Context, row *listRow) error {
		if row.was == nil || row.was.Team == "" {
			return nil
		}
		return l.LeaveSeasonTeams(ctx, l.season, row.user.ID)
	}); err != nil {
		return err
	}
	return eachRow(ctx, moving, func(ctx context.Context, row *listRow) error {
		if row.Team == "" {
			return nil
		}
		return l.putMember(ctx, teams[naming.Key(row.Team)], row.user.ID, true)
	})
}

// A squad is the rows that name one team.
type squad []*listRow

func squadsOf(rows []*listRow) (squads []squad) {
	places := map[string]int{}
	for _, row := range rows {
		key := naming.Key(row.Team)
		if key == "" {
			continue
		}
		if _, met := places[key]; !met {
			places[key] = len(squads)
			squads = append(squads, nil)
		}
		squads[places[key]] = append(squads[places[key]], row)
	}
	return squads
}

// formerTeam returns the handle of the team that had just these members, if there is one.
func (s squad) formerTeam(sizes map[string]int) string {
	first := s[0].was
	if first == nil || sizes[first.Team] != len(s) || slices.ContainsFunc(s, func(row *listRow) bool { return row.was == nil || row.was.Team != first.Team }) {
		return ""
	}
	return first.Team
}

// findTeams returns the season's team for the key of each name in the rows. A new
// name for the very members of an old team renames that, so that it keeps its entry.
func (l *listEdit) findTeams(ctx context.Context, rows []*listRow, before []db.ClassListRow) (map[string]db.User, error) {
	known, err := l.ListedTeams(ctx, l.season)
	if err != nil {
		return nil, err
	}
	byName, byHandle, sizes := map[string]db.User{}, map[string]db.User{}, map[string]int{}
	for _, team := range known {
		byName[naming.Key(team.DisplayName)], byHandle[strings.ToLower(team.Handle)] = team, team
	}
	for _, p := range before {
		sizes[p.Team]++
	}
	teams, named, unknown := map[string]db.User{}, map[string]bool{}, []squad{}
	for _, members := range squadsOf(rows) {
		key := naming.Key(members[0].Team)
		team, found := byName[key]
		if !found {
			team, found = byHandle[key]
		}
		if !found {
			unknown = append(unknown, members)
			continue
		}
		teams[key] = team
		named[team.Handle] = true
	}
	for _, members := range unknown {
		row, former := members[0], members.formerTeam(sizes)
		team := byHandle[strings.ToLower(former)]
		if former != "" && !named[former] {
			err = l.SetDisplayName(ctx, team.ID, row.Team)
		} else {
			team, err = l.createListedTeam(ctx, row)
		}
		if err != nil {
			return nil, atLine(row.Line, err)
		}
		teams[naming.Key(row.Team)] = team
	}
	return teams, nil
}

// createListedTeam never takes a team that exists: a season's admin must not be
// able to put anyone in one that is not theirs.
func (l *listEdit) createListedTeam(ctx context.Context, row *listRow) (db.User, error) {
	team, err := l.createTeam(ctx, db.CreateUserParams{Handle: row.TeamSlug, DisplayName: row.Team, InvitedTo: &l.season})
	if err != nil {
		return team, err
	}
	// The team is a participant too, which is how a submission finds it.
	return team, l.AddParticipant(ctx, l.season, team.ID, "")
}

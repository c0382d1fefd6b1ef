package ladderapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func describeGauntlet(row db.GauntletsRow) client.Gauntlet {
	g := row.Gauntlet
	out := client.Gauntlet{Number: g.Number, State: string(lifecycle.GauntletRunning), Matches: g.Matches, Ended: g.Matches - row.Waiting, CreatedAt: g.CreatedAt}
	if g.FrozenAt != nil {
		out.State = string(lifecycle.GauntletDone)
	}
	return out
}

func (r *Routes) startGauntlet(ctx context.Context, in *web.SeasonBody[client.GauntletPlan]) (client.Gauntlet, error) {
	g, err := schedule.StartGauntlet(ctx, r.seasons, auth.From(ctx).UserID, web.SeasonID(ctx), in.Body)
	return describeGauntlet(db.GauntletsRow{Gauntlet: g, Waiting: g.Matches}), err
}

func (r *Routes) listGauntlets(ctx context.Context, _ *web.InSeason) (client.GauntletList, error) {
	rows, err := r.db.Gauntlets(ctx, web.SeasonID(ctx), 0)
	return client.GauntletList{Gauntlets: route.Each(rows, describeGauntlet)}, err
}

type inGauntlet struct {
	web.InSeason
	Number int `path:"number" minimum:"1" maximum:"1000000"`
}

func (r *Routes) getGauntlet(ctx context.Context, in *inGauntlet) (client.Gauntlet, error) {
	found, err := r.db.Gauntlets(ctx, web.SeasonID(ctx), in.Number)
	if len(found) == 0 {
		return client.Gauntlet{}, cmp.Or(err, refusal.Unknown("gauntlet"))
	}
	gauntlet := describeGauntlet(found[0])
	if gauntlet.State != string(lifecycle.GauntletDone) {
		return gauntlet, nil
	}
	rows, err := r.db.GauntletRows(ctx, found[0].Gauntlet.ID)
	if err != nil {
		return client.Gauntlet{}, err
	}
	if gauntlet.Rows, err = r.marks(ctx, web.SeasonID(ctx), rows); err != nil {
		return client.Gauntlet{}, err
	}
	gauntlet.Outdated, err = r.outdated(ctx, web.SeasonID(ctx), rows)
	return gauntlet, err
}

func (r *Routes) getGauntletCSV(ctx context.Context, in *inGauntlet) (*file, error) {
	g, err := r.getGauntlet(ctx, in)
	if err != nil {
		return nil, err
	}
	if g.State != string(lifecycle.GauntletDone) {
		return nil, refusal.Conflict.New("gauntlet_running", "%d of its %d matches have ended", g.Ended, g.Matches)
	}
	rows := [][]any{{
		"participant_id", "handle", "team", "model", "version", "points",
		"matches", "wins", "draws", "losses", "unplayed", "mean_score", "strikes", "version_id", "status", "reason", "team_name", "name",
	}}
	for _, e := range g.Rows {
		rows = append(rows, []any{
			e.ParticipantID, e.Handle, e.Team, e.Model, blankIfZero(e.Version), e.Points,
			e.Matches, e.Wins, e.Draws, e.Losses, e.Unplayed, e.MeanScore, e.Strikes, e.VersionID, e.Status, e.Reason, e.TeamName, e.Name,
		})
	}
	return spreadsheet(fmt.Sprintf("%s-gauntlet-%d.csv", in.Slug, in.Number), rows)
}

// marks returns a gauntlet's rows: its frozen tallies, under the disqualifications that are in force now.
func (r *Routes) marks(ctx context.Context, season uuid.UUID, rows []db.GauntletRowsRow) ([]client.GauntletRow, error) {
	disqualifications, err := r.db.Disqualifications(ctx, season)
	return route.Each(rows, func(row db.GauntletRowsRow) client.GauntletRow {
		mark := describeMark(row)
		var reasons []string
		for _, d := range disqualifications {
			if !concerns(d.Disqualification, row.GauntletResult) {
				continue
			}
			reasons = append(reasons, explain(d))
			if forfeits(d.Disqualification, row) {
				mark.Status = client.MarkDisqualified
			}
			if forfeits(d.Disqualification, row) && d.Disqualification.MadeAt != nil {
				mark.Points, mark.MeanScore = 0, 0
			}
		}
		mark.Reason = strings.Join(reasons, "; ")
		return mark
	}), err
}

// outdated returns the handles of those who have no row, or for whom another version counts now than the one in their row.
func (r *Routes) outdated(ctx context.Context, season uuid.UUID, rows []db.GauntletRowsRow) (handles []string, err error) {
	marked := map[uuid.UUID]uuid.UUID{}
	for _, row := range rows {
		marked[row.GauntletResult.UserID] = *cmp.Or(row.GauntletResult.VersionID, &uuid.Nil)
	}
	entrants, err := r.db.Entrants(ctx, season)
	for _, e := range entrants {
		if version, hasRow := marked[e.UserID]; !hasRow || e.VersionID != uuid.Nil && e.VersionID != version {
			handles = append(handles, e.Handle)
		}
	}
	slices.Sort(handles)
	return handles, err
}

func describeMark(row db.GauntletRowsRow) client.GauntletRow {
	r := row.GauntletResult
	out := client.GauntletRow{
		ParticipantID: row.ListedID, Handle: row.Handle, Name: row.Name, Team: row.Team, TeamName: row.TeamName,
		Model: row.Model, Version: row.Number, Status: client.MarkNoEntry,
		Record:   client.Record{Matches: int64(r.Matches), Wins: int64(r.Wins), Draws: int64(r.Draws), Losses: int64(r.Losses)},
		Unplayed: int64(r.Unplayed), MeanScore: r.MeanScore, Strikes: int64(r.Strikes),
		Points: (float64(r.Wins) + float64(r.Draws)/2) / float64(max(r.Matches, 1)),
	}
	if r.VersionID != nil {
		out.VersionID, out.Status = r.VersionID.String(), client.MarkPlayed
	}
	return out
}

// concerns reports whether a disqualification is of a row's person, or of the owner that they stood for.
func concerns(d db.Disqualification, r db.GauntletResult) bool {
	return d.OwnerID == r.OwnerID || d.OwnerID == r.UserID && d.ModelID == nil
}

// forfeits reports whether a disqualification that concerns a row costs it its mark.
// It does unless another version, which it does not reach, was the one marked.
func forfeits(d db.Disqualification, row db.GauntletRowsRow) bool {
	reaches := func(subject, marked *uuid.UUID) bool { return subject == nil || marked == nil || *subject == *marked }
	return reaches(d.ModelID, row.ModelID) && reaches(d.VersionID, row.GauntletResult.VersionID)
}

func explain(d db.DisqualificationsRow) string {
	subject := d.Owner
	if d.Disqualification.ModelID != nil {
		subject = d.Model
	}
	if d.Disqualification.VersionID != nil {
		subject = fmt.Sprintf("%s v%d", d.Model, d.Number)
	}
	return subject + " is disqualified: " + d.Disqualification.Reason
}

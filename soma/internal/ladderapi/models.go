package ladderapi

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const maxRivals = 50

// ModelsOf returns those of an owner's models that the caller may see.
func (r *Routes) ModelsOf(ctx context.Context, owner uuid.UUID) ([]client.Model, error) {
	return r.models(ctx, nil, []uuid.UUID{owner})
}

// models describes some models, and all those of some owners. Others see a model once they see a version of it.
func (r *Routes) models(ctx context.Context, ids, owners []uuid.UUID) ([]client.Model, error) {
	rows, err := r.db.DescribeModels(ctx, ids, owners)
	if err != nil {
		return nil, err
	}
	versionIDs := lo.FlatMap(rows, func(row db.DescribeModelsRow, _ int) []uuid.UUID { return row.Versions })
	versions, err := r.versions(ctx, versionIDs)
	byModel := lo.GroupBy(versions, func(v client.Version) string { return v.ModelID })
	caller, models := auth.From(ctx), []client.Model{}
	for _, row := range rows {
		m := client.Model{
			ModelID: row.Model.ID.String(), Name: row.Model.Name, Owner: row.Owner, OwnerName: row.OwnerName, Game: row.Model.Game, Baseline: row.Baseline,
			Retired: row.Model.RetiredAt != nil, Mine: caller.Owns(row.Model.OwnerID), CreatedAt: row.Model.CreatedAt,
		}
		// A team's model that is only in seasons which a member cannot see is hidden from them too.
		own := row.Model.OwnerID == caller.UserID || m.Mine && len(row.Versions) == 0
		if m.Versions = append([]client.Version{}, byModel[m.ModelID]...); own || caller.Admin || len(m.Versions) > 0 {
			models = append(models, m)
		}
	}
	return models, err
}

func (r *Routes) model(ctx context.Context, text string) (client.Model, error) {
	return named(ctx, "model", text, func(ctx context.Context, ids []uuid.UUID) ([]client.Model, error) { return r.models(ctx, ids, nil) })
}

func (r *Routes) listOwnModels(ctx context.Context, _ *route.None) (client.ModelList, error) {
	models, err := r.models(ctx, nil, auth.From(ctx).Owners())
	return client.ModelList{Models: models}, err
}

func (r *Routes) createModel(ctx context.Context, in *gameBody[client.NewModel]) (client.Model, error) {
	owner, err := r.owner(ctx, in.Body.Owner)
	if err != nil {
		return client.Model{}, err
	}
	row, err := roster.CreateModel(ctx, r.seasons, in.Game, owner, in.Body.Name)
	if err != nil {
		return client.Model{}, err
	}
	return r.model(ctx, row.ID.String())
}

func (r *Routes) changeModel(ctx context.Context, model client.Model, in *idBody[client.ModelChange]) (client.Model, error) {
	if !model.Mine {
		return client.Model{}, refusal.Forbidden.New("forbidden", "the entry is not yours")
	}
	row, err := r.db.Model(ctx, uuid.MustParse(model.ModelID))
	if err == nil {
		err = roster.ChangeModel(ctx, r.seasons, row, auth.From(ctx).UserID, in.Body)
	}
	if err != nil {
		return client.Model{}, err
	}
	return r.model(ctx, in.ID)
}

type modelInSeason struct {
	web.ByID
	client.SeasonQuery
}

// encounters returns those of a model's latest matches in a season that the caller may see,
// as a row for each other seat. The season is empty if the model has entered none.
func (r *Routes) encounters(ctx context.Context, model client.Model, slug string) (s season.Season, rows []db.EncountersRow, err error) {
	if slug == "" && len(model.Versions) > 0 {
		slug = model.Versions[0].Season
	}
	if slug == "" {
		return s, nil, nil
	}
	if s, err = r.findSeason(ctx, model.Game, slug); err == nil {
		rows, err = r.db.Encounters(ctx, uuid.MustParse(model.ModelID), s.ID, hidesStandings(ctx, s), auth.From(ctx).Owners())
	}
	return s, rows, err
}

// tally counts one result, by how a rank compares with the rival's.
func tally(record *client.Record, order int) {
	record.Matches++
	switch {
	case order < 0:
		record.Wins++
	case order == 0:
		record.Draws++
	default:
		record.Losses++
	}
}

func (r *Routes) getRecord(ctx context.Context, model client.Model, in *modelInSeason) (client.SeasonRecord, error) {
	s, rows, err := r.encounters(ctx, model, in.Season)
	record := client.SeasonRecord{Season: s.Slug, Hidden: hidesStandings(ctx, s)}
	boards := map[string]*client.BoardRecord{}
	for len(rows) > 0 {
		match, order := rows[0], -1
		for ; len(rows) > 0 && rows[0].MatchID == match.MatchID; rows = rows[1:] {
			if rows[0].RivalID != nil {
				order = max(order, cmp.Compare(rows[0].Rank, rows[0].RivalRank))
			}
		}
		if boards[match.MapID] == nil {
			boards[match.MapID] = &client.BoardRecord{Map: match.MapID}
		}
		tally(&record.Record, order)
		tally(&boards[match.MapID].Record, order)
	}
	record.Maps = route.Each(slices.Sorted(maps.Keys(boards)), func(id string) client.BoardRecord { return *boards[id] })
	return record, err
}

func (r *Routes) listRivals(ctx context.Context, model client.Model, in *modelInSeason) (client.RivalList, error) {
	s, rows, err := r.encounters(ctx, model, in.Season)
	if err != nil {
		return client.RivalList{}, err
	}
	records := map[uuid.UUID]*client.Record{}
	for _, row := range rows {
		if row.RivalID == nil {
			continue
		}
		if records[*row.RivalID] == nil {
			records[*row.RivalID] = &client.Record{}
		}
		tally(records[*row.RivalID], cmp.Compare(row.Rank, row.RivalRank))
	}
	models, err := r.db.DescribeModels(ctx, slices.Collect(maps.Keys(records)), nil)
	rivals := route.Each(models, func(m db.DescribeModelsRow) client.Rival {
		return client.Rival{ModelID: m.Model.ID.String(), Model: m.Model.Name, Owner: m.Owner, OwnerName: m.OwnerName, Record: *records[m.Model.ID]}
	})
	slices.SortStableFunc(rivals, func(a, b client.Rival) int { return cmp.Compare(b.Matches, a.Matches) })
	return client.RivalList{Season: s.Slug, Rivals: rivals[:min(len(rivals), maxRivals)]}, err
}

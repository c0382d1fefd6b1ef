package ladderapi

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/season/settings"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// findSeason returns a season that the caller may see: by its slug, or with none the game's current one.
func (r *Routes) findSeason(ctx context.Context, game, slug string) (s season.Season, err error) {
	caller := auth.From(ctx)
	if slug == "" {
		s, err = season.Decode(r.db.CurrentSeason(ctx, game, caller.Admin, caller.Seasons()))
	} else {
		s, err = season.Decode(r.db.SeasonBySlug(ctx, game, slug))
	}
	if err == nil && !caller.Sees(s.ID, s.Visibility) {
		return season.Season{}, refusal.Unknown("season")
	}
	return s, store.OrUnknown(err, "season")
}

func (r *Routes) namedSeason(ctx context.Context, id client.SeasonID) (season.Season, error) {
	return r.findSeason(ctx, id.Game, id.Slug)
}

// thisSeason returns the season of a route under [web.SeasonPath], as it is now.
func (r *Routes) thisSeason(ctx context.Context) (season.Season, error) {
	return season.Decode(r.db.Season(ctx, web.SeasonID(ctx)))
}

func (r *Routes) seasonsByID(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]season.Season, error) {
	rows, err := season.DecodeAll(r.db.SeasonsByID(ctx, ids))
	seasons := lo.KeyBy(rows, func(row season.Season) uuid.UUID { return row.ID })
	return seasons, err
}

// describeSeason takes the results of a query for a season.
func (r *Routes) describeSeason(ctx context.Context, s season.Season, err error) (client.Season, error) {
	if err != nil {
		return client.Season{}, err
	}
	entered, err := r.db.CompetitorEntered(ctx, s.ID)
	if err != nil {
		return client.Season{}, err
	}
	runtimes, err := r.runtimesOf(ctx, s.ID)
	if err != nil {
		return client.Season{}, err
	}
	counts, err := r.db.SeasonCounts(ctx, s.ID)
	return client.Season{
		Season: s.Spec, Game: s.Game, Slug: s.Slug, State: string(season.State(s, r.seasons.Clock.Now())), Featured: s.Featured, Solo: s.Solo,
		Revision: settings.Revision(s.Spec), Entered: entered,
		EngineDigest: s.EngineDigest, Runtimes: runtimes, CloseRequestedAt: s.CloseRequestedAt, ClosedAt: s.ClosedAt,
		Entries: counts.Entries, ActiveVersions: counts.ActiveVersions, EnteredVersions: counts.EnteredVersions,
		InFlightVersions: counts.InFlightVersions, MatchesPlayed: s.MatchesPlayed, Maps: counts.Maps,
		Administered: auth.From(ctx).AdminOf(s.ID), Participating: slices.Contains(auth.From(ctx).Participates, s.ID),
	}, err
}

func (r *Routes) listSeasons(ctx context.Context, in *InGame) (client.SeasonList, error) {
	if _, err := r.db.Game(ctx, in.Game); err != nil {
		return client.SeasonList{}, store.OrUnknown(err, "game")
	}
	caller := auth.From(ctx)
	rows, err := season.DecodeAll(r.db.Seasons(ctx, in.Game, caller.Admin, caller.Seasons()))
	list := client.SeasonList{Seasons: make([]client.Season, len(rows))}
	for i, row := range rows {
		list.Seasons[i], err = r.describeSeason(ctx, row, err)
	}
	return list, err
}

func (r *Routes) createSeason(ctx context.Context, in *gameBody[settingsBody]) (client.Season, error) {
	row, err := settings.Create(ctx, r.seasons, auth.From(ctx).UserID, in.Game, in.Body)
	return r.describeSeason(ctx, row, err)
}

func (r *Routes) getSeason(ctx context.Context, _ *web.InSeason) (client.Season, error) {
	row, err := r.thisSeason(ctx)
	return r.describeSeason(ctx, row, err)
}

// editSeason is [Routes.edit] for a route that answers with the season.
func (r *Routes) editSeason(ctx context.Context, change func(*season.Tx) error) (client.Season, error) {
	if err := r.edit(ctx, change); err != nil {
		return client.Season{}, err
	}
	return r.getSeason(ctx, nil)
}

// acting makes a route of a change that takes no body.
func (r *Routes) acting(act func(context.Context, *season.Tx) error) web.Handler[web.InSeason, client.Season] {
	return func(ctx context.Context, _ *web.InSeason) (client.Season, error) {
		return r.editSeason(ctx, func(t *season.Tx) error { return act(ctx, t) })
	}
}

type settingsChange struct {
	web.InSeason
	client.SettingsOrigin
	Body settingsBody
}

func (r *Routes) changeSeason(replace bool) web.Handler[settingsChange, client.Season] {
	return func(ctx context.Context, in *settingsChange) (client.Season, error) {
		return r.editSeason(ctx, func(t *season.Tx) error { return settings.Change(ctx, t, in.Body, replace, in.SettingsOrigin) })
	}
}

func (r *Routes) changeFill(ctx context.Context, in *web.SeasonBody[settingsBody]) (client.Season, error) {
	return r.changeSeason(false)(ctx, &settingsChange{Body: settingsBody{"fill": map[string]any(in.Body)}})
}

func (r *Routes) deleteSeason(ctx context.Context, _ *web.InSeason) error {
	return r.edit(ctx, func(t *season.Tx) error { return settings.Delete(ctx, t) })
}

func (r *Routes) extend(ctx context.Context, in *web.SeasonBody[client.Extension]) (client.Season, error) {
	return r.editSeason(ctx, func(t *season.Tx) error { return settings.Extend(ctx, t, in.Body.Owner, in.Body.Until) })
}

func (r *Routes) cutFinalsShort(ctx context.Context, in *web.SeasonBody[client.Confirmation]) (client.Season, error) {
	return r.editSeason(ctx, func(t *season.Tx) error { return schedule.CutFinalsShort(ctx, t, in.Body.Confirm) })
}

func (r *Routes) patchEngine(ctx context.Context, in *web.SeasonBody[client.EnginePatch]) (client.Season, error) {
	return r.editSeason(ctx, func(t *season.Tx) error { return settings.PatchEngine(ctx, t, in.Body) })
}

func (r *Routes) void(ctx context.Context, in *web.SeasonBody[client.Voiding]) (client.Voided, error) {
	count, err := editFor(ctx, r, func(t *season.Tx) (int, error) { return rating.VoidAsAsked(ctx, t, in.Body) })
	return client.Voided{Voided: int64(count)}, err
}

func (r *Routes) playing(ctx context.Context, _ *web.InSeason) (client.Playing, error) {
	count, err := r.db.CountPlaying(ctx, web.SeasonID(ctx))
	return client.Playing{Playing: count}, err
}

// A settingsBody has some keys of a season. Package ladder checks them, so that the API
// and a season's file give the same messages.
type settingsBody map[string]any

func (s *settingsBody) UnmarshalJSON(data []byte) error {
	return userfile.JSON("body", data, (*map[string]any)(s))
}

func (settingsBody) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: true,
		Description: "Any of the settings of a Season. An unknown key is refused, and a null restores the default.",
	}
}

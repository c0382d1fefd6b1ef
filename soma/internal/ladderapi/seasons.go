package ladderapi

import (
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/season/settings"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (r *Routes) seasonRoutes() {
	const tag web.Tag = "Seasons"
	closing := tag.Op(auth.SeasonAdmin, "POST S/close", "close-season", "Close a season and freeze its podium, once any finals are over")
	closing.Status = http.StatusAccepted
	web.Route(r.web, tag.Op(auth.Public, "GET /games/{game}/seasons", "list-seasons", "A game's seasons"), r.listSeasons)
	web.Route(r.web, tag.Op(auth.Admin, "POST /games/{game}/seasons", "create-season", "Open a season").Creating(), r.createSeason)
	web.Route(r.web, tag.Op(auth.Public, "GET S", "get-season", "A season"), r.getSeason)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "PATCH S", "change-season", "Change some of a season's settings"), r.changeSeason(false))
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "PUT S", "replace-season", "Give a season these settings and no others"), r.changeSeason(true))
	web.Route(r.web, tag.Op(auth.Admin, "DELETE S", "delete-season", "Delete a season that no competitor has entered"), r.deleteSeason)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "PATCH S/fill", "change-fill", "Change the idle fill"), r.changeFill)
	web.Route(r.web, closing, r.acting(schedule.RequestClose))
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "POST S/finals/cut-short", "cut-finals-short", "Close a season before its finals are over"), r.cutFinalsShort)
	web.Route(r.web, tag.Op(auth.Admin, "POST S/featured", "feature-season", "Show this season first"), r.acting(settings.Feature))
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "POST S/extensions", "extend-deadline", "Move the deadline, for all or for one"), r.extend)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "POST S/engine", "patch-engine", "Move a season to another engine"), r.patchEngine)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "POST S/voids", "void-matches", "Take matches out of the ratings"), r.void)
	web.Route(r.web, tag.Op(auth.Public, "GET S/playing", "count-playing", "How many matches are being played"), r.playing)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "GET S/estimate", "estimate-round", "What a round will cost"), r.estimate)
	web.Route(r.web, tag.Op(auth.Public, "GET S/rounds", "list-rounds", "A season's rounds"), r.listRounds)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "POST S/rounds", "schedule-round", "Plan a round or the finals").Creating(), r.scheduleRound)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "PATCH S/rounds/{number}", "cancel-round", "Cancel a round that has not started"), r.cancelRound)
}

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

// thisSeason returns the season of a route under [web.SeasonPath].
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
	counts, err := r.db.SeasonCounts(ctx, s.ID)
	return client.Season{
		Season: s.Spec, Game: s.Game, Slug: s.Slug, State: string(season.State(s, r.seasons.Clock.Now())), Featured: s.Featured, Solo: s.Solo,
		Revision: settings.Revision(s.Spec), Entered: entered,
		EngineDigest: s.EngineDigest, CloseRequestedAt: s.CloseRequestedAt, ClosedAt: s.ClosedAt,
		Entries: counts.Entries, ActiveVersions: counts.ActiveVersions, EnteredVersions: counts.EnteredVersions,
		InFlightVersions: counts.InFlightVersions, MatchesPlayed: s.MatchesPlayed, Maps: counts.Maps,
		Administered: auth.From(ctx).AdminOf(s.ID), Participating: slices.Contains(auth.From(ctx).Participates, s.ID),
	}, err
}

func (r *Routes) listSeasons(ctx context.Context, in *inGame) (*route.JSON[client.SeasonList], error) {
	if _, err := r.db.Game(ctx, in.Game); err != nil {
		return nil, store.OrUnknown(err, "game")
	}
	caller := auth.From(ctx)
	rows, err := season.DecodeAll(r.db.Seasons(ctx, in.Game, caller.Admin, caller.Seasons()))
	list := client.SeasonList{Seasons: make([]client.Season, len(rows))}
	for i, row := range rows {
		list.Seasons[i], err = r.describeSeason(ctx, row, err)
	}
	return route.Reply(list, err)
}

func (r *Routes) createSeason(ctx context.Context, in *struct {
	Game string `path:"game" maxLength:"100"`
	Body settingsBody
}) (*route.JSON[client.Season], error) {
	row, err := settings.Create(ctx, r.seasons, auth.From(ctx).UserID, in.Game, in.Body)
	return route.Reply(r.describeSeason(ctx, row, err))
}

func (r *Routes) getSeason(ctx context.Context, _ *web.InSeason) (*route.JSON[client.Season], error) {
	row, err := r.thisSeason(ctx)
	return route.Reply(r.describeSeason(ctx, row, err))
}

// editSeason is [Routes.edit] for a route that answers with the season.
func (r *Routes) editSeason(ctx context.Context, change func(*season.Tx) error) (*route.JSON[client.Season], error) {
	if err := r.edit(ctx, change); err != nil {
		return nil, err
	}
	return r.getSeason(ctx, nil)
}

func (r *Routes) acting(act func(context.Context, *season.Tx) error) handler[web.InSeason, client.Season] {
	return func(ctx context.Context, _ *web.InSeason) (*route.JSON[client.Season], error) {
		return r.editSeason(ctx, func(t *season.Tx) error { return act(ctx, t) })
	}
}

type settingsChange struct {
	web.InSeason
	client.SettingsOrigin
	Body settingsBody
}

func (r *Routes) changeSeason(replace bool) handler[settingsChange, client.Season] {
	return func(ctx context.Context, in *settingsChange) (*route.JSON[client.Season], error) {
		return r.editSeason(ctx, func(t *season.Tx) error { return settings.Change(ctx, t, in.Body, replace, in.SettingsOrigin) })
	}
}

func (r *Routes) changeFill(ctx context.Context, in *seasonBody[settingsBody]) (*route.JSON[client.Season], error) {
	return r.changeSeason(false)(ctx, &settingsChange{Body: settingsBody{"fill": map[string]any(in.Body)}})
}

func (r *Routes) deleteSeason(ctx context.Context, _ *web.InSeason) (*route.None, error) {
	return nil, r.edit(ctx, func(t *season.Tx) error { return settings.Delete(ctx, t) })
}

func (r *Routes) extend(ctx context.Context, in *seasonBody[client.Extension]) (*route.JSON[client.Season], error) {
	return r.editSeason(ctx, func(t *season.Tx) error { return settings.Extend(ctx, t, in.Body.Owner, in.Body.Until) })
}

func (r *Routes) cutFinalsShort(ctx context.Context, in *seasonBody[client.Confirmation]) (*route.JSON[client.Season], error) {
	return r.editSeason(ctx, func(t *season.Tx) error { return schedule.CutFinalsShort(ctx, t, in.Body.Confirm) })
}

func (r *Routes) patchEngine(ctx context.Context, in *seasonBody[client.EnginePatch]) (*route.JSON[client.Season], error) {
	return r.editSeason(ctx, func(t *season.Tx) error { return settings.PatchEngine(ctx, t, in.Body) })
}

func (r *Routes) void(ctx context.Context, in *seasonBody[client.Voiding]) (*route.JSON[client.Voided], error) {
	count, err := editFor(ctx, r, func(t *season.Tx) (int, error) { return rating.VoidAsAsked(ctx, t, in.Body) })
	return route.Reply(client.Voided{Voided: int64(count)}, err)
}

func (r *Routes) playing(ctx context.Context, _ *web.InSeason) (*route.JSON[client.Playing], error) {
	count, err := r.db.CountPlaying(ctx, web.SeasonID(ctx))
	return route.Reply(client.Playing{Playing: count}, err)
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

package ladderapi

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/season/settings"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// uploading makes op answer 201, or 202 while the verdict is out.
func uploading(op web.Op) web.Op { return op.Answering(http.StatusCreated, http.StatusAccepted) }

// serverRoutes are those that tell of the server, its workers and its games.
func (r *Routes) serverRoutes(api *web.API) {
	const operations, games web.Tag = "Operations", "Games"
	health := web.Op{Access: auth.Public, Op: route.Op{Pattern: "GET /healthz", ID: "get-health", Summary: "Whether this server is well", Tag: string(operations)}}
	web.Custom(api, health.Answering(http.StatusOK, http.StatusServiceUnavailable), r.getHealth)
	web.Route(api, operations.Op(auth.Public, "GET /status", "get-status", "The queue, and why anything waits"), r.getStatus)
	web.Route(api, operations.Op(auth.Admin, "GET /admin/queue", "list-queue", "The matches that are not yet rated"), r.listQueue)
	web.Route(api, operations.Op(auth.Admin, "GET /admin/workers", "list-workers", "The workers seen in the last day"), r.listWorkers)
	web.Act(api, operations.Op(auth.Admin, "PATCH /admin/workers/{id}", "change-worker", "Sideline a worker, or let it play again"), r.changeWorker)

	web.Route(api, games.Op(auth.Public, "GET /games", "list-games", "The games"), r.listGames)
	web.Route(api, games.Op(auth.Public, "GET /games/{game}", "get-game", "A game and its current season"), r.getGame)
	web.Route(api, games.Op(auth.Public, "GET /cartridges", "list-cartridges", "The cartridges"), r.listCartridges)
	web.Custom(api, uploading(games.Op(auth.Admin, "POST /cartridges", "upload-cartridge", "Upload a signed bundle")).Taking(cartridge.MaxBundleBytes), r.uploadCartridge)
	web.Route(api, games.Op(auth.Public, "GET /cartridges/{digest}", "get-cartridge", "A cartridge, by its engine digest"), r.getCartridge)
	web.Route(api, games.Op(auth.Admin, "POST /cartridges/{digest}/activate", "activate-cartridge", "Have new seasons take this engine"), r.activateCartridge)
	web.Route(api, games.Op(auth.Public, "GET /cartridges/{digest}/shipped", "list-shipped", "The boards and baselines in a bundle"), web.With(r.bundle, r.listShipped))
	web.Custom(api, games.Op(auth.Public, "GET /cartridges/{digest}/bundle", "get-bundle", "A bundle's archive").Producing("application/gzip"), r.getBundle)
	web.Custom(api, games.Op(auth.Public, "GET /cartridges/{digest}/files/{name...}", "get-cartridge-file", "One file of a bundle").Producing("*/*"), web.With(r.bundle, r.getCartridgeFile))
	describeWildcard(api, "/v1/cartridges/{digest}/files/{name...}")
}

// describeWildcard makes a route's last parameter a plain one in OpenAPI, which has no spelling for one that holds slashes.
func describeWildcard(api *web.API, pattern string) {
	paths := api.OpenAPI().Paths
	paths[strings.Replace(pattern, "...}", "}", 1)] = paths[pattern]
	delete(paths, pattern)
}

// describeKinds lists the kinds of entry wherever an answer has one.
func describeKinds(api *web.API) {
	for _, name := range []string{"Version", "Baseline", "Standing", "Player", "FileList", "Allowance"} {
		api.OpenAPI().Components.Schemas.Map()[name].Properties["kind"].Enum = lo.ToAnySlice(entry.Kinds())
	}
}

// seasonRoutes are those that run a season.
func (r *Routes) seasonRoutes(api *web.API) {
	const seasons, boards, baselines, gauntlets, participants web.Tag = "Seasons", "Boards", "Baselines", "Gauntlets", "Participants"
	web.Route(api, seasons.Op(auth.Public, "GET /games/{game}/seasons", "list-seasons", "A game's seasons"), r.listSeasons)
	web.Route(api, seasons.Op(auth.Admin, "POST /games/{game}/seasons", "create-season", "Open a season").Creating(), r.createSeason)
	web.Route(api, seasons.Op(auth.Public, "GET S", "get-season", "A season"), r.getSeason)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "PATCH S", "change-season", "Change some of a season's settings"), r.changeSeason(false))
	web.Route(api, seasons.Op(auth.SeasonAdmin, "PUT S", "replace-season", "Give a season these settings and no others"), r.changeSeason(true))
	web.Act(api, seasons.Op(auth.Admin, "DELETE S", "delete-season", "Delete a season that no competitor has entered"), r.deleteSeason)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "PATCH S/fill", "change-fill", "Change the idle fill"), r.changeFill)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "POST S/close", "close-season", "Close a season and freeze its podium, once any finals are over").Answering(http.StatusAccepted), r.acting(schedule.RequestClose))
	web.Route(api, seasons.Op(auth.SeasonAdmin, "POST S/finals/cut-short", "cut-finals-short", "Close a season before its finals are over"), r.cutFinalsShort)
	web.Route(api, seasons.Op(auth.Admin, "POST S/featured", "feature-season", "Show this season first"), r.acting(settings.Feature))
	web.Route(api, seasons.Op(auth.SeasonAdmin, "POST S/extensions", "extend-deadline", "Move the deadline, for all or for one"), r.extend)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "POST S/engine", "patch-engine", "Move a season to another engine"), r.patchEngine)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "POST S/voids", "void-matches", "Take matches out of the ratings"), r.void)
	web.Route(api, seasons.Op(auth.Public, "GET S/allowances", "list-allowances", "What a turn buys each kind of entry"), web.With(r.namedSeason, r.listAllowances))
	web.Route(api, seasons.Op(auth.Public, "GET S/playing", "count-playing", "How many matches are being played"), r.playing)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "GET S/estimate", "estimate-round", "What a round will cost"), web.With(r.namedSeason, r.estimate))
	web.Route(api, seasons.Op(auth.Public, "GET S/rounds", "list-rounds", "A season's rounds"), r.listRounds)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "POST S/rounds", "schedule-round", "Plan a round or the finals").Creating(), r.scheduleRound)
	web.Route(api, seasons.Op(auth.SeasonAdmin, "PATCH S/rounds/{number}", "cancel-round", "Cancel a round that has not started"), r.cancelRound)

	upload := uploading(boards.Op(auth.SeasonAdmin, "POST S/maps", "upload-map", "Upload a board")).Taking(maxBoardFile)
	upload.Unchecked = true
	web.Route(api, boards.Op(auth.Public, "GET S/maps", "list-maps", "A season's boards"), r.listBoards)
	web.Route(api, boards.Op(auth.Public, "GET S/maps/{map_id}", "get-map", "A board with its file"), r.getBoard)
	web.Custom(api, upload, r.uploadBoard)
	web.Custom(api, boards.Op(auth.SeasonAdmin, "PATCH S/maps/{map_id}", "toggle-map", "Put a board in or out of play").Answering(http.StatusOK, http.StatusAccepted), r.toggleBoard)
	web.Act(api, boards.Op(auth.SeasonAdmin, "DELETE S/maps/{map_id}", "remove-map", "Remove a refused board"), r.removeBoard)
	web.Route(api, boards.Op(auth.SeasonAdmin, "POST S/shipped", "add-shipped", "Put the bundle's own boards and baselines in play"), web.With(r.namedSeason, r.addShipped))

	web.Route(api, baselines.Op(auth.Public, "GET S/baselines", "list-baselines", "A season's baselines"), r.listBaselines)
	web.Custom(api, uploading(baselines.Op(auth.SeasonAdmin, "POST S/baselines", "upload-baseline", "Upload a baseline")).Taking(maxEntryUpload), web.With(r.namedSeason, r.uploadBaseline))
	web.Route(api, baselines.Op(auth.SeasonAdmin, "PATCH S/baselines/{baseline}", "toggle-baseline", "Put a baseline in or out of play"), r.toggleBaseline)

	web.Route(api, gauntlets.Op(auth.SeasonAdmin, "POST S/gauntlets", "start-gauntlet", "Play every entry against the same baselines").Creating(), r.startGauntlet)
	web.Route(api, gauntlets.Op(auth.SeasonAdmin, "GET S/gauntlets", "list-gauntlets", "A season's gauntlets"), r.listGauntlets)
	web.Route(api, gauntlets.Op(auth.SeasonAdmin, "GET S/gauntlets/{number}", "get-gauntlet", "A gauntlet, with its results once it is done"), r.getGauntlet)
	web.Custom(api, gauntlets.Op(auth.SeasonAdmin, "GET S/gauntlets/{number}/results.csv", "get-gauntlet-csv", "A gauntlet's results for a spreadsheet").Producing("text/csv"), r.getGauntletCSV)

	web.Route(api, participants.Op(auth.SeasonAdmin, "GET S/disqualifications", "list-disqualifications", "The disqualifications in force"), r.listDisqualifications)
	web.Route(api, participants.Op(auth.SeasonAdmin, "POST S/disqualifications", "add-disqualification", "Disqualify a version, an entry or a participant"), r.addDisqualification)
	web.Act(api, participants.Op(auth.SeasonAdmin, "DELETE S/disqualifications/{id}", "lift-disqualification", "Lift a disqualification"), r.liftDisqualification)
	web.Route(api, participants.Op(auth.SeasonAdmin, "GET S/copies", "list-copies", "Who sent another's weights, and whose"), r.listCopies)
}

// playRoutes are those of the entries, their matches and their standings.
func (r *Routes) playRoutes(api *web.API) {
	const entries, standings, matches web.Tag = "Entries", "Standings", "Matches"
	web.Route(api, entries.Op(auth.Reader, "GET /models", "list-my-models", "The caller's models"), r.listOwnModels)
	web.Route(api, entries.Op(auth.Submitter, "POST /games/{game}/models", "create-model", "Name an entry").Creating(), r.createModel)
	web.Route(api, entries.Op(auth.Public, "GET /models/{id}", "get-model", "A model and its versions"), web.Show(r.model))
	web.Route(api, entries.Op(auth.Submitter, "PATCH /models/{id}", "change-model", "Rename or retire a model"), web.With(r.model, r.changeModel))
	web.Route(api, entries.Op(auth.Public, "GET /models/{id}/season", "get-model-record", "A model's record in a season"), web.With(r.model, r.getRecord))
	web.Route(api, entries.Op(auth.Public, "GET /models/{id}/rivals", "list-rivals", "A model's record against each rival"), web.With(r.model, r.listRivals))
	web.Route(api, entries.Op(auth.Public, "GET /versions/{id}", "get-version", "A version"), web.Show(r.namedVersion))
	web.Route(api, entries.Op(auth.Reader, "GET /me/versions/{id}", "get-my-version", "One of the caller's versions"), web.With(r.namedVersion, r.getOwnVersion))
	web.Route(api, entries.Op(auth.Reader, "GET /me/candidates", "list-my-versions", "The caller's versions, in any state"), r.listOwnVersions)
	web.Route(api, entries.Op(auth.SeasonAdmin, "GET S/versions", "list-season-versions", "Every version of a season"), r.listSeasonVersions)
	web.Route(api, entries.Op(auth.Submitter, "POST /versions/{id}/withdraw", "withdraw-version", "Take a version out of its season"), r.asOwner(roster.Withdraw))
	web.Route(api, entries.Op(auth.Submitter, "POST /versions/{id}/final", "choose-final", "Make a version the one that counts"), r.asOwner(roster.Choose))
	web.Route(api, entries.Op(auth.Submitter, "DELETE /versions/{id}/final", "unchoose-final", "Let the newest version in play count again"), r.asOwner(roster.Unchoose))
	web.Route(api, entries.Op(auth.SeasonAdmin, "POST /versions/{id}/disqualify", "disqualify-version", "Remove a version and void its matches"), web.With(r.namedVersion, r.disqualify))
	web.Route(api, entries.Op(auth.Reader, "GET /games/{game}/submission", "check-submission", "Whether a submission would be taken"), r.eligibility)
	web.Custom(api, uploading(entries.Op(auth.Submitter, "POST /submissions", "submit", "Submit an entry")).Taking(maxEntryUpload), r.submit)
	web.Custom(api, uploading(entries.Op(auth.Submitter, "POST /submissions/reenter", "reenter", "Submit an earlier version's files again")), r.reenter)

	web.Route(api, standings.Op(auth.Public, "GET /games/{game}/leaderboard", "get-leaderboard", "A page of a season's table"), r.getLeaderboard)
	web.Route(api, standings.Op(auth.Public, "GET /games/{game}/leaderboard/series", "get-series", "Ratings over time"), r.getChart)
	web.Route(api, standings.Op(auth.Public, "GET S/standings", "get-standings", "A whole table"), web.With(r.namedSeason, r.getStandings))
	web.Custom(api, standings.Op(auth.Public, "GET S/standings.csv", "get-standings-csv", "A whole table for a spreadsheet").Producing("text/csv"), web.With(r.namedSeason, r.getStandingsCSV))
	web.Route(api, standings.Op(auth.Public, "GET S/podium", "get-podium", "The places frozen at the close"), r.getPodium)
	web.Route(api, standings.Op(auth.Public, "GET S/log", "get-season-log", "Everything that moved a rating, in order"), web.With(r.namedSeason, r.getSeasonLog))
	web.Route(api, standings.Op(auth.Public, "GET S/ratings", "list-ratings", "Every rating at one place of the log"), r.listRatings)

	web.Route(api, matches.Op(auth.Public, "GET /matches", "list-matches", "Matches that have been rated"), r.listMatches)
	web.Route(api, matches.Op(auth.Public, "GET /matches/{id}", "get-match", "A match"), web.With(r.match, r.getMatch))
	web.Route(api, matches.Op(auth.Public, "GET /matches/{id}/related", "list-related-matches", "Recent matches of the same versions"), web.With(r.match, r.listRelated))
	web.Route(api, matches.Op(auth.Reader, "GET /me/matches", "list-my-matches", "The caller's matches, in any state"), r.listOwnMatches)
	web.Route(api, matches.Op(auth.Reader, "GET /me/matches/{id}", "get-my-match", "One of the caller's matches"), web.With(r.match, r.getOwnMatch))
	web.Custom(api, matches.Op(auth.Public, "GET /matches/{id}/replay", "get-replay", "A match's envelope").Producing("application/json"), web.With(r.replayed, r.getReplay))
	web.Route(api, matches.Op(auth.Public, "GET /matches/{id}/frame", "get-last-frame", "A match's last frame"), web.With(r.replayed, r.getLastFrame))
	web.Custom(api, matches.Op(auth.Reader, "GET /matches/{id}/seats/{seat}/log", "get-log", "What the caller's entry printed").Producing("text/plain"), web.With(r.match, r.getLog))

	web.Custom(api, matches.Op(auth.Public, "GET /matches/{id}/frames", "get-frames", "A range of a match's frames").Producing("application/json"), web.With(r.replayed, r.getFrames))
	described := api.OpenAPI()
	described.Paths["/v1/matches/{id}/frames"].Get.Responses["200"].Content["application/json"] = &huma.MediaType{
		Schema: described.Components.Schemas.Schema(reflect.TypeFor[client.Frames](), true, ""),
	}
}

// fileRoutes give a version's files to those who may have them.
func (r *Routes) fileRoutes(api *web.API) {
	const entries web.Tag = "Entries"
	web.Route(api, entries.Op(auth.Public, "GET /versions/by-digests", "find-version", "A version that the caller may download, by a replay's digests"), r.findVersion)
	web.Route(api, entries.Op(auth.Public, "GET /versions/{id}/files", "list-version-files", "A version's files, with their sizes"), web.With(r.downloadable, r.listFiles))
	web.Custom(api, entries.Op(auth.Public, "GET /versions/{id}/files.zip", "get-version-zip", "All of a version's files").Producing("application/zip"), web.With(r.downloadable, r.getZip))
	web.Custom(api, entries.Op(auth.Public, "GET /versions/{id}/files/{name...}", "get-version-file", "One of a version's files").Producing("application/octet-stream"), web.With(r.downloadable, r.getVersionFile))
	describeWildcard(api, "/v1/versions/{id}/files/{name...}")
}

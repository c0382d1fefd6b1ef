package ladderapi

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/settings"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (r *Routes) runtimeRoutes(api *web.API) {
	const runtimes web.Tag = "Runtimes"
	web.Route(api, runtimes.Op(auth.Public, "GET /runtimes", "list-runtimes", "The builds that scripts run on"), r.listRuntimes)
	web.Custom(api, uploading(runtimes.Op(auth.Admin, "POST /runtimes", "upload-runtime", "Upload another build")).Taking(fetch.MaxRuntimeBytes), r.uploadRuntime)
	web.Route(api, runtimes.Op(auth.Public, "GET /runtimes/{digest}", "get-runtime", "A build, by its digest"), r.getRuntime)
	web.Route(api, runtimes.Op(auth.Admin, "POST /runtimes/{digest}/activate", "activate-runtime", "Have new seasons take this build"), r.activateRuntime)
	web.Act(api, runtimes.Op(auth.Admin, "DELETE /runtimes/{digest}", "remove-runtime", "Delete a build that no season has used"), r.removeRuntime)
	web.Route(api, runtimes.Op(auth.SeasonAdmin, "POST S/runtime", "patch-runtime", "Move a season's scripts to another build"), r.patchRuntime)
}

// runtimes describes the builds that the caller may see. The Detail of an accepted one
// says what is wrong with it, even if some worker has it ready.
func (r *Routes) runtimes(ctx context.Context) ([]client.Runtime, error) {
	rows, err := r.db.Runtimes(ctx)
	if err != nil {
		return nil, err
	}
	failures, err := r.db.RuntimeFailures(ctx)
	admin, builds := auth.From(ctx).Admin, []client.Runtime{}
	for _, row := range rows {
		build := row.Runtime
		if build.Status != lifecycle.Accepted && !admin {
			continue
		}
		pin, _ := fetch.Runtime(build.Kind)
		chosen := slices.ContainsFunc(rows, func(other db.RuntimesRow) bool { return other.Runtime.Kind == build.Kind && other.Runtime.Active })
		builds = append(builds, client.Runtime{
			Kind: build.Kind, Digest: build.Digest, Label: build.Label, Uploaded: build.Uploaded, Status: string(build.Status),
			Detail: troubleOf(row, failures, admin), State: string(row.State), CompilingS: row.Seconds,
			Active: build.Active || !chosen && build.Digest == pin.Digest, Removable: build.Uploaded && !build.Active && !row.Named,
			SizeBytes: row.SizeBytes, AddedAt: build.AddedAt,
		})
	}
	return builds, err
}

// troubleOf says what keeps a build from use. A worker's own words may name its folders, so they are for admins.
func troubleOf(row db.RuntimesRow, failures []db.RuntimeFailuresRow, admin bool) string {
	failure, failed := lo.Find(failures, func(f db.RuntimeFailuresRow) bool { return f.Digest == row.Runtime.Digest })
	const remedy = ". It tries again by itself. Check its memory and the disk of its cache folder, or move the season to another build"
	switch {
	case row.Runtime.Status == lifecycle.Refused:
		return row.Runtime.RejectDetail
	case failed && admin:
		return fmt.Sprintf("the worker %s could not compile it: %s%s", failure.Worker, failure.Detail, remedy)
	case failed:
		return "a worker could not compile it, and its log says why" + remedy
	case row.State == lifecycle.RuntimeUnavailable:
		return row.Runtime.FetchFault
	}
	return ""
}

func (r *Routes) listRuntimes(ctx context.Context, _ *route.None) (client.RuntimeList, error) {
	builds, err := r.runtimes(ctx)
	return client.RuntimeList{Runtimes: builds}, err
}

func (r *Routes) getRuntime(ctx context.Context, in *ByDigest) (client.Runtime, error) {
	builds, err := r.runtimes(ctx)
	return only(slices.DeleteFunc(builds, func(b client.Runtime) bool { return b.Digest != in.Digest }), err, "runtime")
}

func (r *Routes) uploadRuntime(ctx context.Context, in *struct {
	client.NewRuntime
	RawBody []byte `contentType:"application/octet-stream"`
}) (*uploaded[client.Runtime], error) {
	digest, err := stock.UploadRuntime(ctx, r.seasons, auth.From(ctx).UserID, in.Kind, in.Label, in.RawBody)
	if err != nil {
		return nil, err
	}
	return awaitVerdict(ctx, "/v1/runtimes/"+digest, http.StatusCreated, func() (client.Runtime, bool, error) {
		build, err := r.getRuntime(ctx, &ByDigest{digest})
		if err == nil && build.Status == client.Refused {
			err = refusal.Invalid.New("RUNTIME_INVALID", "%s", build.Detail)
		}
		return build, build.Status != client.Checking, err
	})
}

func (r *Routes) activateRuntime(ctx context.Context, in *ByDigest) (client.Runtime, error) {
	if err := stock.ActivateRuntime(ctx, r.seasons, auth.From(ctx).UserID, in.Digest); err != nil {
		return client.Runtime{}, err
	}
	return r.getRuntime(ctx, in)
}

func (r *Routes) removeRuntime(ctx context.Context, in *ByDigest) error {
	return stock.RemoveRuntime(ctx, r.seasons, auth.From(ctx).UserID, in.Digest)
}

func (r *Routes) patchRuntime(ctx context.Context, in *web.SeasonBody[client.RuntimePatch]) (client.Season, error) {
	return r.editSeason(ctx, func(t *season.Tx) error {
		build, err := stock.AcceptedRuntime(ctx, t.DB, in.Body.Digest)
		if err != nil {
			return err
		}
		return settings.PatchRuntime(ctx, t, build, in.Body.Reason)
	})
}

func (r *Routes) runtimesOf(ctx context.Context, season uuid.UUID) (map[string]string, error) {
	pinned, err := r.db.SeasonRuntimes(ctx, []uuid.UUID{season})
	return lo.Associate(pinned, func(p db.SeasonRuntimesRow) (string, string) { return p.Kind, p.Digest }), err
}

// runtimeProblems names the builds that scripts must wait for.
func (r *Routes) runtimeProblems(ctx context.Context) (problems []client.Problem, err error) {
	builds, err := r.runtimes(ctx)
	for _, build := range builds {
		switch state := lifecycle.RuntimeState(build.State); {
		case build.Status == client.Refused:
		case build.Detail != "":
			detail := fmt.Sprintf("the %s runtime (%s): %s. Scripts wait for it, and lose nothing", build.Kind, build.Label, build.Detail)
			problems = append(problems, client.Problem{Code: "runtime_unavailable", Detail: detail})
		case state.HoldsUp() && build.Status == client.Accepted:
			problems = append(problems, client.Problem{Code: "runtime_preparing", Detail: waitingFor(build.Kind, state, build.CompilingS) + "; only scripts wait for it"})
		}
	}
	return problems, err
}

// waitingFor tells a competitor what a script waits for.
func waitingFor(kind string, state lifecycle.RuntimeState, seconds int) string {
	pin, _ := fetch.Runtime(kind)
	switch {
	case state == lifecycle.RuntimeFetching:
		return "the server is fetching " + pin.Title
	case state == lifecycle.RuntimeUnavailable:
		return "the server cannot get " + pin.Title + " ready, which is not the entry's fault. It goes on by itself once that is mended, " +
			"and costs no quota if it is withdrawn meanwhile. The status page has the remedy"
	case seconds > 0:
		return fmt.Sprintf("a worker is compiling %s, which it does once: %d seconds so far", pin.Title, seconds)
	}
	return "a worker is getting " + pin.Title + " ready, which can take a minute the first time"
}

// explainWaits says so of the scripts that wait for their runtime. Rows are those that versions were made from.
func (r *Routes) explainWaits(ctx context.Context, rows []db.DescribeVersionsRow, versions []client.Version) error {
	seasons := map[string]uuid.UUID{} // by version
	for _, row := range rows {
		if v := row.Version; entry.IsScript(v.Kind) && (phase(row) == lifecycle.Queued || phase(row) == lifecycle.AwaitingTrial) {
			seasons[v.ID.String()] = v.SeasonID
		}
	}
	if len(seasons) == 0 {
		return nil
	}
	pinned, err := r.db.SeasonRuntimes(ctx, lo.UniqValues(seasons))
	for i, v := range versions {
		for _, p := range pinned {
			if p.SeasonID == seasons[v.VersionID] && p.Kind == v.Kind && p.State.HoldsUp() {
				versions[i].Phase, versions[i].WaitsFor = string(lifecycle.AwaitingRuntime), waitingFor(p.Kind, p.State, p.Seconds)
			}
		}
	}
	return err
}

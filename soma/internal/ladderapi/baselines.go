package ladderapi

import (
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func asBaseline(v client.Version) client.Baseline {
	return client.Baseline{Version: v, Slug: admission.BaselineSlug(v.Owner), Enabled: lifecycle.VersionStatus(v.Status) == lifecycle.Active}
}

func (r *Routes) listBaselines(ctx context.Context, _ *web.InSeason) (client.BaselineList, error) {
	rows, err := r.db.Baselines(ctx, web.SeasonID(ctx))
	if err != nil {
		return client.BaselineList{}, err
	}
	versions, err := r.versions(ctx, route.Each(rows, func(row db.BaselinesRow) uuid.UUID { return row.Version.ID }))
	slices.Reverse(versions)
	return client.BaselineList{Baselines: route.Each(versions, asBaseline)}, err
}

type baselineForm struct {
	Name     string          `form:"name" required:"true" maxLength:"64"`
	Enabled  bool            `form:"enabled" required:"false" doc:"Put it in play once admitted."`
	Files    []huma.FormFile `form:"files" required:"false" doc:"An entry of any kind: one part for each file, with its path as the filename, or one .zip or .tar.gz."`
	Weights  huma.FormFile   `form:"weights" required:"false" doc:"model.onnx"`
	Manifest huma.FormFile   `form:"manifest" required:"false" doc:"manifest.json"`
	Program  huma.FormFile   `form:"program" required:"false" doc:"A WASI command, in place of the other two."`
}

func (r *Routes) uploadBaseline(ctx context.Context, s season.Season, in *struct {
	web.InSeason
	web.Upload
	RawBody huma.MultipartFormFiles[baselineForm]
}) (*uploaded[client.Baseline], error) {
	form := in.RawBody.Data()
	entry, free, err := r.readEntry(ctx, in.Files(), in.RawBody.Form, "name", "enabled")
	if err != nil {
		return nil, err
	}
	stored, err := admission.UploadBaseline(ctx, r.seasons, s, auth.From(ctx).UserID, form.Name, entry, form.Enabled)
	free()
	if err != nil {
		return nil, err
	}
	return awaitVerdict(ctx, versionPath(stored.ID), http.StatusCreated, func() (client.Baseline, bool, error) {
		version, decided, err := r.admission(ctx, stored.ID)
		return asBaseline(version), decided, err
	})
}

func (r *Routes) toggleBaseline(ctx context.Context, in *struct {
	web.InSeason
	Baseline string `path:"baseline" maxLength:"100"`
	Body     client.Toggle
}) (client.Baseline, error) {
	stored, err := editFor(ctx, r, func(t *season.Tx) (db.Version, error) {
		return admission.ToggleBaseline(ctx, t, in.Baseline, in.Body.Enabled)
	})
	if err != nil {
		return client.Baseline{}, err
	}
	version, err := r.version(ctx, stored.ID)
	return asBaseline(version), err
}

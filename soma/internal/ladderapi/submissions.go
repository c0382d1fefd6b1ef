package ladderapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// owner returns the caller, or the team of theirs that has a handle.
func (r *Routes) owner(ctx context.Context, handle string) (uuid.UUID, error) {
	caller := auth.From(ctx)
	if handle == "" {
		return caller.UserID, nil
	}
	user, err := r.db.OwnerByHandle(ctx, handle)
	if err == nil && !caller.Owns(user.ID) {
		err = refusal.Forbidden.New("forbidden", "%s is neither you nor a team of yours", user.Handle)
	}
	return user.ID, store.OrUnknown(err, "owner")
}

// apply works out who would enter which season.
func (r *Routes) apply(ctx context.Context, game string, target client.SubmissionTarget) (s season.Season, a entrant.Applicant, err error) {
	caller := auth.From(ctx)
	a = entrant.Applicant{User: caller.UserID, Model: target.Model, At: r.seasons.Clock.Now().Add(-web.Waited(ctx))}
	if _, err := r.db.Game(ctx, game); err != nil {
		return s, a, store.OrUnknown(err, "game")
	}
	if a.Owner, err = r.owner(ctx, target.Owner); err != nil {
		return s, a, err
	}
	if id, notID := uuid.Parse(target.Model); notID == nil {
		model, err := r.db.Model(ctx, id)
		if err == nil && (!caller.Owns(model.OwnerID) || model.Game != game) {
			err = refusal.Unknown("model")
		}
		if err != nil {
			return s, a, store.OrUnknown(err, "model")
		}
		a.Model, a.Owner, target.Owner = model.Name, model.OwnerID, "given"
	}
	if target.Season != "" {
		s, err = r.findSeason(ctx, game, target.Season)
	} else {
		s, err = r.onlyOpenSeason(ctx, game, a)
	}
	if err != nil || target.Owner != "" {
		return s, a, err
	}
	a.Owner, err = entrant.OwnerFor(ctx, r.db, s.ID, a.User)
	return s, a, err
}

// onlyOpenSeason returns the one season that is open to an applicant. With none
// it is the current one, which will say why it is not.
func (r *Routes) onlyOpenSeason(ctx context.Context, game string, a entrant.Applicant) (season.Season, error) {
	caller := auth.From(ctx)
	all, err := season.DecodeAll(r.db.Seasons(ctx, game, caller.Admin, caller.Seasons()))
	if err != nil {
		return season.Season{}, err
	}
	var open []season.Season
	for _, s := range all {
		if err := entrant.CheckDoor(ctx, r.db, s, a); err == nil {
			open = append(open, s)
		} else if !errors.As(err, new(*refusal.Error)) {
			return s, err
		}
	}
	switch {
	case len(all) == 0:
		return season.Season{}, refusal.Conflict.New("season_not_open", "%s has no season", game)
	case len(open) == 0:
		return r.findSeason(ctx, game, "")
	case len(open) > 1:
		slugs := route.Each(open, func(s season.Season) string { return s.Slug })
		return season.Season{}, refusal.Conflict.New("season_required", "several seasons are open to you; name one of: %s", strings.Join(slugs, ", "))
	}
	return open[0], nil
}

func (r *Routes) eligibility(ctx context.Context, in *struct {
	InGame
	client.SubmissionTarget
}) (client.Eligibility, error) {
	var answer client.Eligibility
	s, a, err := r.apply(ctx, in.Game, in.SubmissionTarget)
	if err == nil {
		answer.Season = s.Slug
		answer.Owner, err = r.db.Handle(ctx, a.Owner)
	}
	if err == nil {
		answer.Disqualified, err = entrant.IsDisqualified(ctx, r.db, s.ID, a.User)
	}
	if err == nil {
		answer.Deadline = new(time.Time)
		*answer.Deadline, _, err = entrant.Deadline(ctx, r.db, s, a)
	}
	if err == nil {
		err = admission.CheckApplicant(ctx, r.db, s, a)
	}
	answer.Accepted = err == nil
	if refused, ok := refusal.As(err); ok && refused.Class == refusal.Conflict {
		answer.Code, answer.Detail, err = refused.Code, refused.Detail, nil
		if !refused.RetryAt.IsZero() {
			answer.RetryAt = &refused.RetryAt
		}
	}
	return answer, err
}

type submissionForm struct {
	Game     string          `form:"game" required:"true" maxLength:"100"`
	Model    string          `form:"model" required:"true" maxLength:"64" doc:"The model's name or id. A new name makes a new model."`
	Season   string          `form:"season" required:"false" maxLength:"100" doc:"Needed when several seasons are open to the caller."`
	Owner    string          `form:"owner" required:"false" maxLength:"100" doc:"A team of the caller's."`
	Note     string          `form:"note" required:"false" maxLength:"1000"`
	Files    []huma.FormFile `form:"files" required:"false" doc:"An entry of any kind: one part for each file, with its path as the filename, or one .zip or .tar.gz."`
	Weights  huma.FormFile   `form:"weights" required:"false" doc:"model.onnx"`
	Manifest huma.FormFile   `form:"manifest" required:"false" doc:"manifest.json"`
	Program  huma.FormFile   `form:"program" required:"false" doc:"A WASI command, in place of the other two."`
}

func (r *Routes) submit(ctx context.Context, in *struct {
	web.Upload
	RawBody huma.MultipartFormFiles[submissionForm]
}) (*uploaded[client.Version], error) {
	form := in.RawBody.Data()
	s, a, err := r.apply(ctx, form.Game, client.SubmissionTarget{Season: form.Season, Model: form.Model, Owner: form.Owner})
	if err != nil {
		return nil, err
	}
	entry, free, err := r.readEntry(ctx, in.Files(), in.RawBody.Form, "game", "model", "season", "owner", "note")
	if err != nil {
		return nil, err
	}
	stored, err := r.desk.Enter(ctx, r.seasons, s, a, entry, form.Note)
	free()
	if err != nil {
		return nil, err
	}
	return r.awaitAdmission(ctx, stored.ID)
}

func (r *Routes) reenter(ctx context.Context, in *struct{ Body client.Reentry }) (*uploaded[client.Version], error) {
	seen, err := r.namedVersion(ctx, in.Body.VersionID)
	if err != nil {
		return nil, err
	}
	old, err := r.ownVersion(ctx, seen)
	if err != nil {
		return nil, err
	}
	s, a, err := r.apply(ctx, seen.Game, client.SubmissionTarget{Season: in.Body.Season, Model: old.ModelID.String()})
	if err != nil {
		return nil, err
	}
	files, err := admission.EntryOf(ctx, r.db, old)
	if err != nil {
		return nil, err
	}
	stored, err := r.desk.Enter(ctx, r.seasons, s, a, files, cmp.Or(in.Body.Note, old.Note))
	if err != nil {
		return nil, err
	}
	return r.awaitAdmission(ctx, stored.ID)
}

func (r *Routes) awaitAdmission(ctx context.Context, id uuid.UUID) (*uploaded[client.Version], error) {
	return awaitVerdict(ctx, versionPath(id), http.StatusCreated, func() (client.Version, bool, error) { return r.admission(ctx, id) })
}

// admission returns a version and whether admission is through with it, or its rejection.
// A version that reached its trial was admitted, however soon that trial ended.
func (r *Routes) admission(ctx context.Context, id uuid.UUID) (client.Version, bool, error) {
	version, err := r.version(ctx, id)
	status := lifecycle.VersionStatus(version.Status)
	if status == lifecycle.Rejected && version.Trial == nil {
		err = refusal.Invalid.New(version.RejectReason, "%s", version.RejectDetail)
	}
	return version, status != lifecycle.Testing, err
}

package roster

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
)

const codeDisqualified = "DISQUALIFIED"

// Disqualify takes a version, an entry or a participant out of the season, and voids
// every match that their versions played. Doing it twice changes nothing.
func Disqualify(ctx context.Context, t *season.Tx, order client.NewDisqualification) error {
	subject, err := subjectOf(ctx, t, order)
	if err != nil {
		return err
	}
	subject.ID, subject.SeasonID, subject.Reason = season.NewID(), t.ID, store.Text(order.Reason)
	made, err := t.DB.InsertDisqualification(ctx, subject)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	voided, err := enforce(ctx, t, made)
	if err != nil {
		return err
	}
	return auditDisqualification(ctx, t, made, "disqualify", map[string]any{"voided": voided, "reason": made.Reason})
}

// subjectOf finds the one thing that an order names.
func subjectOf(ctx context.Context, t *season.Tx, order client.NewDisqualification) (subject db.InsertDisqualificationParams, err error) {
	named := slices.DeleteFunc([]string{order.VersionID, order.ModelID, order.Participant}, func(name string) bool { return name == "" })
	switch {
	case len(named) != 1:
		return subject, refusal.Invalid.New("invalid_request", "name one of version_id, model_id and participant")
	case order.VersionID != "":
		return versionSubject(ctx, t, order.VersionID)
	case order.ModelID != "":
		return entrySubject(ctx, t, order.ModelID)
	}
	user, err := entrant.Participant(ctx, t, order.Participant)
	return db.InsertDisqualificationParams{OwnerID: user.ID}, err
}

func versionSubject(ctx context.Context, t *season.Tx, text string) (subject db.InsertDisqualificationParams, err error) {
	id, _ := uuid.Parse(text) // A malformed id is found nowhere.
	v, err := t.DB.Version(ctx, id)
	switch {
	case err != nil:
		return subject, store.OrUnknown(err, "version")
	case v.SeasonID != t.ID:
		return subject, refusal.Unknown("version")
	case v.Status != lifecycle.Disqualified:
		err = Move(&v, lifecycle.Disqualify)
	}
	return db.InsertDisqualificationParams{OwnerID: v.OwnerID, ModelID: &v.ModelID, VersionID: &v.ID}, err
}

func entrySubject(ctx context.Context, t *season.Tx, text string) (subject db.InsertDisqualificationParams, err error) {
	id, _ := uuid.Parse(text) // A malformed id is found nowhere.
	model, err := t.DB.Model(ctx, id)
	if err != nil {
		return subject, store.OrUnknown(err, "model")
	}
	versions, err := t.DB.VersionsOfOwner(ctx, model.OwnerID, t.ID)
	if err == nil && !slices.ContainsFunc(versions, func(v db.Version) bool { return v.ModelID == id && !v.Baseline }) {
		err = refusal.Unknown("model")
	}
	return db.InsertDisqualificationParams{OwnerID: model.OwnerID, ModelID: &id}, err
}

// enforce takes out the versions that a new disqualification reaches, and counts the matches voided.
func enforce(ctx context.Context, t *season.Tx, d db.Disqualification) (int, error) {
	team, err := entrant.OwnerFor(ctx, t.DB, t.ID, d.OwnerID)
	if err != nil {
		return 0, err
	}
	barred, err := t.DB.BarredVersions(ctx, t.ID)
	if err != nil {
		return 0, err
	}
	var matches []uuid.UUID
	for _, v := range barred {
		if v.OwnerID != d.OwnerID && v.OwnerID != team || !v.Status.Allows(lifecycle.Disqualify) {
			continue
		}
		played, err := expel(ctx, t, v, d.Reason)
		if err != nil {
			return 0, err
		}
		matches = append(matches, played...)
	}
	return rating.Void(ctx, t, matches, codeDisqualified)
}

// expel disqualifies one version, and returns the matches that it played.
func expel(ctx context.Context, t *season.Tx, v db.Version, reason string) ([]uuid.UUID, error) {
	if err := queue.Cancel(ctx, t, queue.Cancellation{Reason: codeDisqualified, Statuses: queue.Unrated, Kinds: queue.EveryKind, VersionID: &v.ID}); err != nil {
		return nil, err
	}
	if err := retract(ctx, t, v, lifecycle.Disqualify, codeDisqualified, reason); err != nil {
		return nil, err
	}
	return t.DB.MatchesOfVersion(ctx, v.ID)
}

// Reinstate lifts a disqualification. Versions that no other reaches become what
// they were, but their voided matches stay void.
func Reinstate(ctx context.Context, t *season.Tx, text string) error {
	id, _ := uuid.Parse(text) // A malformed id is found nowhere.
	lifted, err := t.DB.DeleteDisqualification(ctx, t.ID, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Conflict.New("not_in_force", "%s has no disqualification %q in force", t.Slug, text)
	}
	if err != nil {
		return err
	}
	if err := restoreUnbarred(ctx, t); err != nil {
		return err
	}
	if t.ClosedAt != nil {
		err = rating.FreezeStandings(ctx, t)
	} else {
		err = SettleLineup(ctx, t)
	}
	if err != nil {
		return err
	}
	return auditDisqualification(ctx, t, lifted, "reinstate", nil)
}

func restoreUnbarred(ctx context.Context, t *season.Tx) error {
	barred, err := t.DB.BarredVersions(ctx, t.ID)
	if err != nil {
		return err
	}
	out, err := t.VersionsIn(ctx, lifecycle.Disqualified)
	slices.Reverse(out) // The newest gets any place that two could have.
	for i := 0; i < len(out) && err == nil; i++ {
		if !slices.ContainsFunc(barred, func(v db.Version) bool { return v.ID == out[i].ID }) {
			err = restore(ctx, t, out[i])
		}
	}
	return err
}

func auditDisqualification(ctx context.Context, t *season.Tx, d db.Disqualification, verb string, detail any) error {
	switch {
	case d.VersionID != nil:
		return t.Audit(ctx, "version."+verb, d.VersionID.String(), detail)
	case d.ModelID != nil:
		return t.Audit(ctx, "entry."+verb, d.ModelID.String(), detail)
	}
	handle, err := t.DB.Handle(ctx, d.OwnerID)
	if err != nil {
		return err
	}
	return t.Audit(ctx, "participant."+verb, handle, detail)
}

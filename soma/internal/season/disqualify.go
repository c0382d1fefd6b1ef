package season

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
)

const codeDisqualified = "DISQUALIFIED"

// Disqualify takes a version, an entry or a participant out of the season, and voids
// every match that their versions played. Doing it twice changes nothing.
func (t *Tx) Disqualify(ctx context.Context, order client.NewDisqualification) error {
	subject, err := t.subjectOf(ctx, order)
	if err != nil {
		return err
	}
	subject.ID, subject.SeasonID, subject.Reason = newID(), t.ID, store.Text(order.Reason)
	made, err := t.db.InsertDisqualification(ctx, subject)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	voided, err := t.enforce(ctx, made)
	if err != nil {
		return err
	}
	return t.auditDisqualification(ctx, made, "disqualify", map[string]any{"voided": voided, "reason": made.Reason})
}

// subjectOf finds the one thing that an order names.
func (t *Tx) subjectOf(ctx context.Context, order client.NewDisqualification) (subject db.InsertDisqualificationParams, err error) {
	named := slices.DeleteFunc([]string{order.VersionID, order.ModelID, order.Participant}, func(name string) bool { return name == "" })
	switch {
	case len(named) != 1:
		return subject, refusal.Invalid.New("invalid_request", "name one of version_id, model_id and participant")
	case order.VersionID != "":
		return t.versionSubject(ctx, order.VersionID)
	case order.ModelID != "":
		return t.entrySubject(ctx, order.ModelID)
	}
	user, err := t.participant(ctx, order.Participant)
	return db.InsertDisqualificationParams{OwnerID: user.ID}, err
}

func (t *Tx) versionSubject(ctx context.Context, text string) (subject db.InsertDisqualificationParams, err error) {
	id, _ := uuid.Parse(text) // A malformed id is found nowhere.
	v, err := t.db.Version(ctx, id)
	switch {
	case err != nil:
		return subject, store.OrUnknown(err, "version")
	case v.SeasonID != t.ID:
		return subject, refusal.Unknown("version")
	case v.Status != lifecycle.Disqualified:
		err = move(&v, lifecycle.Disqualify)
	}
	return db.InsertDisqualificationParams{OwnerID: v.OwnerID, ModelID: &v.ModelID, VersionID: &v.ID}, err
}

func (t *Tx) entrySubject(ctx context.Context, text string) (subject db.InsertDisqualificationParams, err error) {
	id, _ := uuid.Parse(text) // A malformed id is found nowhere.
	model, err := t.db.Model(ctx, id)
	if err != nil {
		return subject, store.OrUnknown(err, "model")
	}
	versions, err := t.db.VersionsOfOwner(ctx, model.OwnerID, t.ID)
	if err == nil && !slices.ContainsFunc(versions, func(v db.Version) bool { return v.ModelID == id && !v.Baseline }) {
		err = refusal.Unknown("model")
	}
	return db.InsertDisqualificationParams{OwnerID: model.OwnerID, ModelID: &id}, err
}

// enforce takes out the versions that a new disqualification reaches, and counts the matches voided.
func (t *Tx) enforce(ctx context.Context, d db.Disqualification) (int, error) {
	team, err := OwnerFor(ctx, t.db, t.ID, d.OwnerID)
	if err != nil {
		return 0, err
	}
	barred, err := t.db.BarredVersions(ctx, t.ID)
	if err != nil {
		return 0, err
	}
	var matches []uuid.UUID
	for _, v := range barred {
		if v.OwnerID != d.OwnerID && v.OwnerID != team || !v.Status.Allows(lifecycle.Disqualify) {
			continue
		}
		played, err := t.expel(ctx, v, d.Reason)
		if err != nil {
			return 0, err
		}
		matches = append(matches, played...)
	}
	return t.void(ctx, matches, codeDisqualified)
}

// expel disqualifies one version, and returns the matches that it played.
func (t *Tx) expel(ctx context.Context, v db.Version, reason string) ([]uuid.UUID, error) {
	if err := t.cancel(ctx, cancellation{Reason: codeDisqualified, Statuses: unrated, Kinds: everyKind, VersionID: &v.ID}); err != nil {
		return nil, err
	}
	if err := t.retract(ctx, v, lifecycle.Disqualify, codeDisqualified, reason); err != nil {
		return nil, err
	}
	return t.db.MatchesOfVersion(ctx, v.ID)
}

// Reinstate lifts a disqualification. Versions that no other reaches become what
// they were, but their voided matches stay void.
func (t *Tx) Reinstate(ctx context.Context, text string) error {
	id, _ := uuid.Parse(text) // A malformed id is found nowhere.
	lifted, err := t.db.DeleteDisqualification(ctx, t.ID, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Conflict.New("not_in_force", "%s has no disqualification %q in force", t.Slug, text)
	}
	if err != nil {
		return err
	}
	if err := t.restoreUnbarred(ctx); err != nil {
		return err
	}
	if t.ClosedAt != nil {
		err = t.freezeStandings(ctx)
	} else {
		err = t.settleLineup(ctx)
	}
	if err != nil {
		return err
	}
	return t.auditDisqualification(ctx, lifted, "reinstate", nil)
}

func (t *Tx) restoreUnbarred(ctx context.Context) error {
	barred, err := t.db.BarredVersions(ctx, t.ID)
	if err != nil {
		return err
	}
	out, err := t.versionsIn(ctx, lifecycle.Disqualified)
	slices.Reverse(out) // The newest gets any place that two could have.
	for i := 0; i < len(out) && err == nil; i++ {
		if !slices.ContainsFunc(barred, func(v db.Version) bool { return v.ID == out[i].ID }) {
			err = t.restore(ctx, out[i])
		}
	}
	return err
}

func (t *Tx) auditDisqualification(ctx context.Context, d db.Disqualification, verb string, detail any) error {
	switch {
	case d.VersionID != nil:
		return t.audit(ctx, "version."+verb, d.VersionID.String(), detail)
	case d.ModelID != nil:
		return t.audit(ctx, "entry."+verb, d.ModelID.String(), detail)
	}
	handle, err := t.db.Handle(ctx, d.OwnerID)
	if err != nil {
		return err
	}
	return t.audit(ctx, "participant."+verb, handle, detail)
}

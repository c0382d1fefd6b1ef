package admission

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// Rejections that are the platform's fault.
const (
	codeTimedOut   = "TIMED_OUT"
	codeUnplayable = "UNPLAYABLE"
	codeNoRunner   = "RUNNER_UNAVAILABLE"
)

// Judge admits or rejects a version on a worker's report. One that no longer waits is left alone.
func (d *Desk) Judge(ctx context.Context, t *season.Tx, id uuid.UUID, report store.Report) error {
	v, err := t.DB.Version(ctx, id)
	if err != nil || v.Status != lifecycle.Testing {
		return err
	}
	if report.Entry == nil {
		detail := "the worker sent no report"
		if report.Refusal != nil {
			detail = report.Refusal.Detail
		}
		return roster.Reject(ctx, t, v, codeTimedOut, detail)
	}
	spec := t.Spec
	if v.Baseline { // What competitors may enter does not bind the organiser's own entries.
		spec.Rules.Entries.Kinds, spec.Rules.Classes.Allow = entry.Kinds(), nil
	}
	class, refused := ladder.Judge(*report.Entry, spec)
	v.Class, v.MaxWork, v.ParamCount, v.Work = class.Class, class.MaxWork, report.Entry.Params, report.Entry.Work
	if refused != nil {
		return roster.Reject(ctx, t, v, refused.Code, refused.Detail)
	}
	v.TensorsHash = store.Text(report.Entry.TensorsDigest)
	if v.Baseline {
		return admitBaseline(ctx, t, v)
	}
	switch objection, err := d.objectionTo(ctx, t, weighing{owner: v.OwnerID, kind: v.Kind, tensors: v.TensorsHash}); {
	case err != nil:
		return err
	case objection != "":
		return roster.Reject(ctx, t, v, CodeCopy, objection)
	}
	if err := roster.Move(&v, lifecycle.Admit); err != nil {
		return err
	}
	return roster.SaveVersion(ctx, t, v)
}

// admitBaseline skips the trial, which is played against baselines.
func admitBaseline(ctx context.Context, t *season.Tx, v db.Version) error {
	if err := roster.Move(&v, lifecycle.AdmitBaseline); err != nil {
		return err
	}
	v.PromotedAt = &t.Now
	if v.Enabling {
		return roster.Play(ctx, t, v, lifecycle.Enable, nil, 0)
	}
	return roster.SaveVersion(ctx, t, v)
}

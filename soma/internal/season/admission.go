package season

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

// Rejections that are the platform's fault.
const (
	codeTimedOut   = "TIMED_OUT"
	codeUnplayable = "UNPLAYABLE"
	codeNoRunner   = "RUNNER_UNAVAILABLE"
)

func (t *Tx) judgeEntry(ctx context.Context, id uuid.UUID, report store.Report) error {
	v, err := t.db.Version(ctx, id)
	if err != nil || v.Status != lifecycle.Testing {
		return err
	}
	if report.Entry == nil {
		detail := "the worker sent no report"
		if report.Refusal != nil {
			detail = report.Refusal.Detail
		}
		return t.reject(ctx, v, codeTimedOut, detail)
	}
	spec := t.Spec
	if v.Baseline { // What competitors may enter does not bind the organiser's own entries.
		spec.Rules.Entries.Kinds, spec.Rules.Classes.Allow = []string{entry.KindModel, entry.KindProgram}, nil
	}
	class, refused := ladder.Judge(*report.Entry, spec)
	v.Class, v.MaxWork, v.ParamCount, v.Work = class.Class, class.MaxWork, report.Entry.Params, report.Entry.Work
	if refused != nil {
		return t.reject(ctx, v, refused.Code, refused.Detail)
	}
	v.TensorsHash = store.Text(report.Entry.TensorsDigest)
	if v.Baseline {
		return t.admitBaseline(ctx, v)
	}
	switch objection, err := t.objection(ctx, weighing{owner: v.OwnerID, tensors: v.TensorsHash}); {
	case err != nil:
		return err
	case objection != "":
		return t.reject(ctx, v, CodeCopy, objection)
	}
	if err := move(&v, lifecycle.Admit); err != nil {
		return err
	}
	return t.saveVersion(ctx, v)
}

// admitBaseline skips the trial, which is played against baselines.
func (t *Tx) admitBaseline(ctx context.Context, v db.Version) error {
	if err := move(&v, lifecycle.AdmitBaseline); err != nil {
		return err
	}
	v.PromotedAt = &t.Now
	if v.Enabling {
		return t.play(ctx, v, lifecycle.Enable, nil, 0)
	}
	return t.saveVersion(ctx, v)
}

// arrangeTrials books a trial for each verified version that has none under way.
func (t *Tx) arrangeTrials(ctx context.Context) error {
	candidates, err := t.db.AwaitingTrial(ctx, t.ID)
	if err != nil || len(candidates) == 0 {
		return err
	}
	boards, err := t.db.BoardsInPlay(ctx, t.ID)
	if err != nil || len(boards) == 0 {
		return err
	}
	baselines, err := t.db.ActiveBaselines(ctx, t.ID)
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		if err := t.arrangeTrial(ctx, candidate, trialBoards(boards, len(baselines)), baselines); err != nil {
			return err
		}
	}
	return nil
}

// trialBoards are those that the baselines can fill or, failing that, the smallest.
func trialBoards(boards []db.BoardsInPlayRow, baselines int) []db.BoardsInPlayRow {
	fewest := slices.MinFunc(boards, func(a, b db.BoardsInPlayRow) int { return a.Players - b.Players }).Players
	return slices.DeleteFunc(slices.Clone(boards), func(b db.BoardsInPlayRow) bool { return b.Players > max(baselines+1, fewest) })
}

func (t *Tx) arrangeTrial(ctx context.Context, candidate db.AwaitingTrialRow, boards []db.BoardsInPlayRow, baselines []db.ActiveBaselinesRow) error {
	v := candidate.Version
	if candidate.TrialFailed {
		v.Trials++
	}
	if v.Trials >= t.rules().Pairing.TrialsMax {
		code := codeUnplayable
		if candidate.FaultReason == store.FaultUnavailable {
			code = codeNoRunner
		}
		return t.reject(ctx, v, code, "its trials could not be played: "+candidate.FaultReason+": "+candidate.FaultDetail)
	}

	// Baselines of its class sit first. Too few sit twice, and with none it meets itself.
	var own, others []uuid.UUID
	for _, baseline := range baselines {
		if baseline.Class == v.Class {
			own = append(own, baseline.ID)
		} else {
			others = append(others, baseline.ID)
		}
	}
	rivals := append(own, others...)
	if len(rivals) == 0 {
		rivals = []uuid.UUID{v.ID}
	}
	board := boards[v.Trials%len(boards)]
	seats := []uuid.UUID{v.ID}
	for i := range board.Players - 1 {
		seats = append(seats, rivals[i%len(rivals)])
	}
	ids, err := t.book(ctx, lifecycle.TrialMatch, nil, []booking{{board: board.ID, versions: seats, seeds: t.randomSeeds()}})
	if err != nil {
		return err
	}
	v.TrialID = &ids[0]
	return t.saveVersion(ctx, v)
}

// decideTrials acts on the trials among matches that have just been rated.
func (t *Tx) decideTrials(ctx context.Context, rated []db.FinishedMatchesRow) error {
	for _, m := range rated {
		if m.Kind != lifecycle.TrialMatch {
			continue
		}
		if err := t.decideTrial(ctx, m.ID); err != nil {
			return err
		}
	}
	return nil
}

// decideTrial promotes a candidate that did not forfeit, whatever its rank. Only then do others see its trial.
func (t *Tx) decideTrial(ctx context.Context, match uuid.UUID) error {
	seat, err := t.db.MatchSeat(ctx, match, 0)
	if err != nil {
		return err
	}
	v, err := t.db.Version(ctx, seat.VersionID)
	if err != nil || v.Status != lifecycle.Verified {
		return err
	}
	if seat.Forfeited {
		return t.reject(ctx, v, "FORFEIT", "it forfeited its trial; the last strike was on "+seat.LastStrike)
	}
	if err := t.db.ListMatch(ctx, match); err != nil {
		return err
	}
	return t.promote(ctx, v, seat.ThinkMS)
}

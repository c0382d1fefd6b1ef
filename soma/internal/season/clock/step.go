package clock

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
)

// Step does what is due in one season, unless another server is at it. A review
// also starts rounds and closes the season. It reports whether anything moved.
func (c *Clock) Step(ctx context.Context, id uuid.UUID, review bool) (moved bool, err error) {
	err = c.seasons.TryEdit(ctx, id, func(t *season.Tx) (err error) {
		moved, err = c.step(ctx, t, review)
		return err
	})
	return moved, err
}

// step is the order in which a season moves.
func (c *Clock) step(ctx context.Context, t *season.Tx, review bool) (moved bool, err error) {
	judged, err := c.judgeReports(ctx, t)
	if err != nil {
		return false, err
	}
	rated, err := takeResults(ctx, t)
	if err != nil {
		return false, err
	}
	if review {
		if err := schedule.Review(ctx, t); err != nil {
			return false, err
		}
	}
	if review || judged > 0 {
		if err := admission.ArrangeTrials(ctx, t); err != nil {
			return false, err
		}
	}
	queued, content, err := schedule.FillQueue(ctx, t, rated)
	if err == nil && review && t.ClosedAt == nil {
		err = schedule.CloseIfDue(ctx, t, content)
	}
	return judged+rated+queued > 0, err
}

// takeResults rates what has finished and acts on it. It returns how many matches that was.
func takeResults(ctx context.Context, t *season.Tx) (int, error) {
	rated, err := rating.Rate(ctx, t)
	if err != nil {
		return 0, err
	}
	if err := admission.DecideTrials(ctx, t, rated); err != nil {
		return 0, err
	}
	return len(rated), rating.Recheck(ctx, t, rated)
}

func (c *Clock) judgeReports(ctx context.Context, t *season.Tx) (int, error) {
	checks, err := t.DB.TakeReports(ctx, &t.ID)
	for i := 0; i < len(checks) && err == nil; i++ {
		switch check := checks[i]; check.Kind {
		case lifecycle.AdmissionCheck:
			err = c.desk.Judge(ctx, t, check.SubjectID, queue.ReportOf(check))
		case lifecycle.BoardCheck:
			err = stock.JudgeBoard(ctx, t, check.SubjectID, queue.ReportOf(check))
		case lifecycle.ReplayCheck:
			err = rating.JudgeReplay(ctx, t, check)
		}
	}
	return len(checks), err
}

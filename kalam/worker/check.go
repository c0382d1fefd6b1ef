package worker

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
)

func (w *Worker) workCheck(ctx context.Context, job *river.Job[store.CheckJob]) error {
	c := w.newClaim(job.Args.ID)
	input, err := w.db.ClaimCheck(ctx, db.ClaimCheckParams(c.ask()))
	if err != nil {
		return err
	}
	return work(c, job.Queue, input, func(ctx context.Context, check store.Check) error {
		report, err := c.measure(ctx, check)
		if err != nil {
			return err
		}
		text, err := json.Marshal(report)
		if err != nil {
			return err
		}
		return c.write(func(ctx context.Context) (bool, error) { return w.db.ReportCheck(ctx, c.id, c.token, text) })
	})
}

func (c *claim) measure(ctx context.Context, check store.Check) (store.Report, error) {
	switch {
	case check.Admission != nil:
		return c.measureEntry(ctx, *check.Admission)
	case check.Board != nil:
		return refusalIn(c.checkBoard(ctx, *check.Board))
	case check.Cartridge != nil:
		return refusalIn(c.checkCartridge(ctx, *check.Cartridge))
	case check.Replay != nil:
		outcome, err := c.play(ctx, *check.Replay, true)
		if err != nil {
			return store.Report{}, err
		}
		return store.Report{ResultDigest: outcome.Replay.ResultDigest}, nil
	}
	return store.Report{}, errors.New("the check is of a kind that this worker does not know")
}

// refusalIn reports a refusal of the input as an answer, and leaves any other error a fault.
func refusalIn(err error) (store.Report, error) {
	if refused, ok := refusal.As(err); ok && refused.Class == refusal.Invalid {
		return store.Report{Refusal: &refusal.Error{Code: refused.Code, Detail: refused.Detail}}, nil
	}
	return store.Report{}, err
}

const reportsKept = 64

func (c *claim) measureEntry(ctx context.Context, check store.AdmissionCheck) (store.Report, error) {
	bundle, err := c.shelf.Bundle(ctx, check.EngineDigest)
	if err != nil {
		return store.Report{}, err
	}
	// A report is a function of these, and the same files often come again.
	inputs, err := json.Marshal(check)
	if err != nil {
		return store.Report{}, err
	}
	key := bundle.FilesDigest() + string(inputs)
	if report, ok := c.reports.Get(key); ok {
		return store.Report{Entry: &report}, nil
	}
	files, err := c.blobs.Entry(ctx, check.Entry)
	if err != nil {
		return store.Report{}, err
	}
	cases, err := bundle.Observations()
	if err != nil {
		return store.Report{}, err
	}
	leave, err := c.lendRuntimes(ctx, check.Terms)
	if err != nil {
		return store.Report{}, err
	}
	defer leave()
	c.allow(longestAdmission(c.box, check.Terms, files.Kind, len(cases)))
	report, err := c.shelf.Measure(ctx, c.memory, bundle, check.Terms, files)
	if err == nil {
		c.keepReport(key, report)
	}
	return store.Report{Entry: &report}, err
}

// keepReport leaves out a ruling, which depends on the moment: the same files may pass when they are sent again.
func (w *Worker) keepReport(key string, report measure.Report) {
	if report.Failure == nil || report.Failure.Code != guard.Code {
		w.reports.Add(key, report)
	}
}

func (w *Worker) checkBoard(ctx context.Context, check store.BoardCheck) error {
	board, err := w.board(ctx, check.BoardID)
	if err != nil {
		return err
	}
	game, release, err := w.shelf.Lend(ctx, check.EngineDigest)
	if err != nil {
		return err
	}
	defer release()
	return game.CheckBoard(ctx, board)
}

func (c *claim) checkCartridge(ctx context.Context, check store.CartridgeCheck) error {
	archive, err := c.blobs.Get(ctx, check.ArchiveDigest)
	if err != nil {
		return err
	}
	bundle, err := c.shelf.Open(ctx, archive)
	if err != nil {
		return err
	}
	free, err := c.memory.Work(ctx, cartridgeCheckBytes)
	if err != nil {
		return err
	}
	defer free()
	game, err := cartridge.Load(ctx, c.box, bundle)
	if err != nil {
		return err
	}
	defer game.Close()
	report, err := kit.Admit(ctx, game)
	if err != nil {
		return err
	}
	return report.Err()
}

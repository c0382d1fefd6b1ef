package kalam

import (
	"context"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/model"
)

func (models) measure(ctx context.Context, m *measuring, files entry.Entry) error {
	err := m.model(ctx, files)
	if err = m.note(err); err == nil {
		m.hintAtWrongGame(m.game.Manifest.Name, files.Manifest())
	}
	return err
}

func (m *measuring) model(ctx context.Context, files entry.Entry) error {
	kernel, boards := m.on.box.Config().Kernel, m.game.Manifest.Limits.Boards
	if m.head == nil {
		return &refusal.Error{Code: "KIND_NOT_ALLOWED", Detail: errNoHead.Error()}
	}
	m.time.slowness = model.Slowness(kernel)
	var loaded *model.Model
	err := m.time.load(ctx, files.Size(), func() (err error) {
		loaded, err = m.loadModel(kernel, boards, files)
		return err
	})
	if err != nil {
		return err
	}
	m.time.grant(guard.Reserve(m.terms.ModelMemoryBytes))
	watch := newGuard(m.patience, m.terms.ModelMemoryBytes, m.time.slowness)
	err = m.time.run(ctx, watch, loaded.Allowance(m.terms), func() error { return loaded.Probe(m.terms, watch) })
	if err != nil {
		return err
	}
	return m.modelCases(ctx, loaded, watch)
}

// loadModel reports what the files hold, even if they do not load.
func (m *measuring) loadModel(kernel string, boards manifest.BoardLimits, files entry.Entry) (*model.Model, error) {
	report, err := model.Inspect(files.Graph(), files.Manifest())
	if err != nil {
		return nil, err
	}
	report.Stretch = m.Stretch
	m.Report = report
	if m.Carried != nil {
		m.Carried.Cells = [2]int64{max(1, int64(boards.Sides[0]*boards.Sides[0])), max(1, int64(boards.CellsMax))}
	}
	return model.Load(files.Graph(), files.Manifest(), kernel)
}

func (m *measuring) modelCases(ctx context.Context, loaded *model.Model, watch *guard.Guard) error {
	head, allowance := m.head, loaded.Allowance(m.terms)

	// Memory is chained from case to case while the board keeps its size.
	seat, size := loaded.NewSeat(), [2]int{}
	return m.eachCase(ctx, func(view []byte) ([]byte, int64, error) {
		options, err := head.Options(view)
		if err != nil {
			return nil, 0, err
		}
		if options.Size != size {
			seat.Begin(0)
			size = options.Size
		}
		var action []byte
		var usage inference.Usage
		err = m.time.run(ctx, watch, allowance, func() (err error) {
			action, usage, err = seat.Act(view, head, m.terms, watch, nil)
			return err
		})
		m.AdapterOps, m.MemoryBytes = max(m.AdapterOps, usage.PeakOps), max(m.MemoryBytes, usage.MemoryBytes)
		return action, usage.Work, err
	})
}

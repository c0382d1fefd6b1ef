package kalam

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// SeasonTerms returns a game's terms as a season's rules change them.
func SeasonTerms(terms terms.Terms, rules ladder.Rules) terms.Terms {
	terms = terms.WithTurnMS(cmp.Or(rules.Execution.TurnMS, terms.TurnMS))
	terms.MaxTurns = cmp.Or(rules.Execution.MaxTurns, terms.MaxTurns)
	terms.StrikeCeiling = cmp.Or(rules.Pairing.ForfeitStrikes, terms.StrikeCeiling)
	terms.AdapterOps = cmp.Or(rules.Graph.AdapterOpsMax, terms.AdapterOps)
	terms.Program.MemoryBytes = cmp.Or(rules.Execution.ProgramMemoryBytes, terms.Program.MemoryBytes)
	return terms
}

// startsInAll is how many times its allowance a program may spend on starting in
// one admission. One that would spend more is tried on fewer cases, evenly spread.
const startsInAll = 12

// Measure tries an entry on every reference observation of a game on which a
// seat is asked to move, and reports what [ladder.Judge] needs. An entry's own
// faults are in the report; an error is the platform's or the cartridge's.
// Loading, each case, and the cases in all are held to limits of processor time.
func Measure(ctx context.Context, box *sandbox.Sandbox, game *cartridge.Bundle, terms terms.Terms, files entry.Entry) (measure.Report, error) {
	return measureWith(ctx, box, game, terms, files, 1)
}

func measureWith(ctx context.Context, box *sandbox.Sandbox, game *cartridge.Bundle, terms terms.Terms, files entry.Entry, patience float64) (measure.Report, error) {
	views, err := game.Observations()
	if err != nil {
		return measure.Report{}, err
	}
	head, err := headOf(game, terms)
	if err != nil {
		return measure.Report{}, err
	}
	m := &measuring{terms: terms, head: head, patience: patience, views: views, Report: measure.Report{Kind: files.Kind, SizeBytes: int64(files.Size())}}
	if m.Kind == entry.KindProgram {
		m.byHead = headListsActions(game)
		err = m.program(ctx, box, files)
	} else {
		err = m.model(ctx, box.Config().Kernel, game.Manifest.Limits.Boards, files)
	}
	if refused, ok := refusal.As(asRefusal(err)); ok {
		m.Failure, err = refused, nil
	}
	if m.Kind == entry.KindModel {
		m.hintAtWrongGame(game.Manifest.Name, files.Manifest())
	}
	return m.Report, err
}

type measuring struct {
	measure.Report
	terms    terms.Terms
	head     *model.Head
	views    []json.RawMessage
	patience float64
	// byHead is true if the actions are to be held against the game's head.
	byHead bool
	time   timesheet
	// starts is what a program has spent on starting, in allowances.
	starts float64
}

// eachCase stops at the first view that try fails, and names it in a refusal.
func (m *measuring) eachCase(ctx context.Context, try func(view []byte) (action []byte, work int64, err error)) error {
	for i, view := range m.views {
		if err := ctx.Err(); err != nil {
			return err
		}
		asked, err := m.head.Asks(view)
		if err != nil {
			return fmt.Errorf("reference observation %d: %w", i, err)
		}
		if !asked || m.starts > startsInAll*float64(i+1)/float64(len(m.views)) {
			continue
		}
		action, work, err := try(view)
		if work > m.Work {
			m.Work, m.WorkCase = work, i
		}
		if err == nil {
			if bad := m.terms.CheckAction(action); bad != nil {
				err = &refusal.Error{Code: "ACTION_INVALID", Detail: quoted(bad.Error(), action)}
			}
		}
		if refused, ok := refusal.As(asRefusal(err)); ok {
			return &refusal.Error{Code: refused.Code, Detail: fmt.Sprintf("case %d: %s", i, refused.Detail)}
		}
		if err != nil {
			return fmt.Errorf("reference observation %d: %w", i, err)
		}
		m.Cases++
		m.warnOffHead(i, view, action)
	}
	return nil
}

// warnOffHead tells of a program's first answer that the game is not likely to take.
func (m *measuring) warnOffHead(i int, view, action []byte) {
	if !m.byHead || len(m.Warnings) > 0 {
		return
	}
	if why := WhyOffHead(m.head, view, action); why != "" {
		m.Warnings = []string{fmt.Sprintf("case %d: %s", i, quoted(why, action))}
	}
}

func (m *measuring) model(ctx context.Context, kernel string, boards manifest.BoardLimits, files entry.Entry) error {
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
			seat.Forget()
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

func (m *measuring) program(ctx context.Context, box *sandbox.Sandbox, files entry.Entry) (err error) {
	m.TensorsDigest = digest.Of(files.Wasm())
	m.time.slowness = guard.Slowness
	var program *sandbox.Program
	err = m.time.load(ctx, files.Size(), func() (err error) {
		program, err = box.LoadProgram(ctx, files.Wasm())
		return err
	})
	if program != nil {
		defer func() { err = errors.Join(err, program.Close()) }()
	}
	if err != nil {
		return err
	}
	m.time.grant(guard.Reserve(0))
	return m.eachCase(ctx, func(view []byte) ([]byte, int64, error) { return m.programCase(ctx, program, view) })
}

// programCase starts the program anew, since the cases come from different matches.
func (m *measuring) programCase(ctx context.Context, program *sandbox.Program, view []byte) (_ []byte, _ int64, err error) {
	allowed := m.terms.Program
	watch := newGuard(m.patience, allowed.MemoryBytes, guard.Slowness)
	process, err := program.Start(ctx, m.terms, 0, watch)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, process.Close()) }()
	startFuel := uint64(process.Fuel())
	m.starts += float64(startFuel) / float64(max(allowed.StartFuel, startFuel, 1))

	action, fuel, err := process.Ask(ctx, view)
	if strike, ok := errors.AsType[*terms.Strike](err); ok {
		code := "PROGRAM_FAILED"
		if strike.Cause == "fuel" {
			code = inference.TooSlow
		}
		return nil, fuel, &refusal.Error{Code: code, Detail: quoted(strike.Error(), strike.Wrote)}
	}
	if err != nil {
		return nil, fuel, err
	}
	m.time.grant(guard.Reserve(allowed.MemoryBytes) - guard.Reserve(0)) // Each start touches its memory anew.
	// Starting earns time by the fuel that it used, or its large allowance would hide slow turns.
	err = m.time.add(watch.Spent(), terms.FuelTime(startFuel)+terms.FuelTime(allowed.TurnFuel))
	return append([]byte(nil), action...), fuel, err
}

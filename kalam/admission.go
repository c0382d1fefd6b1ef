package kalam

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// SeasonTerms returns a game's terms as a season's rules change them.
func SeasonTerms(terms cartridge.Terms, rules ladder.Rules) cartridge.Terms {
	terms = terms.WithTurnMS(cmp.Or(rules.Execution.TurnMS, terms.TurnMS))
	terms.MaxTurns = cmp.Or(rules.Execution.MaxTurns, terms.MaxTurns)
	terms.StrikeCeiling = cmp.Or(rules.Pairing.ForfeitStrikes, terms.StrikeCeiling)
	terms.AdapterOps = cmp.Or(rules.Graph.AdapterOpsMax, terms.AdapterOps)
	terms.Program.MemoryBytes = cmp.Or(rules.Execution.ProgramMemoryBytes, terms.Program.MemoryBytes)
	return terms
}

// Measure tries an entry on every reference observation of a game on which a
// seat is asked to move, and reports what [ladder.Judge] needs. An entry's own
// faults are in the report; an error is the platform's or the cartridge's.
func Measure(ctx context.Context, box *sandbox.Sandbox, game *cartridge.Bundle, terms cartridge.Terms, files cartridge.EntryFiles) (ladder.Report, error) {
	views, err := game.Observations()
	if err != nil {
		return ladder.Report{}, err
	}
	m := &measuring{terms: terms, views: views, Report: ladder.Report{Kind: files.Kind(), SizeBytes: int64(files.Size())}}
	if m.Kind == cartridge.KindProgram {
		err = m.program(ctx, box, files)
	} else {
		err = m.model(ctx, game.Manifest.Limits.Boards, files)
	}
	if refusal, ok := errors.AsType[*ladder.Refusal](asRefusal(err)); ok {
		m.Failure, err = refusal, nil
	}
	return m.Report, err
}

type measuring struct {
	ladder.Report
	terms cartridge.Terms
	views []json.RawMessage
}

// eachCase stops at the first view that try fails, and names it in a refusal.
func (m *measuring) eachCase(ctx context.Context, try func(view []byte) (action []byte, work int64, err error)) error {
	for i, view := range m.views {
		if err := ctx.Err(); err != nil {
			return err
		}
		asked, err := m.terms.Head.Asks(view)
		if err != nil {
			return fmt.Errorf("reference observation %d: %w", i, err)
		}
		if !asked {
			continue
		}
		action, work, err := try(view)
		if work > m.Work {
			m.Work, m.WorkCase = work, i
		}
		if err == nil {
			if bad := m.terms.CheckAction(action); bad != nil {
				err = &ladder.Refusal{Code: "ACTION_INVALID", Detail: bad.Error()}
			}
		}
		if refusal, ok := errors.AsType[*ladder.Refusal](asRefusal(err)); ok {
			return &ladder.Refusal{Code: refusal.Code, Detail: fmt.Sprintf("case %d: %s", i, refusal.Detail)}
		}
		if err != nil {
			return fmt.Errorf("reference observation %d: %w", i, err)
		}
		m.Cases++
	}
	return nil
}

func (m *measuring) model(ctx context.Context, boards cartridge.BoardLimits, files cartridge.EntryFiles) error {
	head, budget := m.terms.Head, m.terms.Budget()
	if head == nil {
		return &ladder.Refusal{Code: "KIND_NOT_ALLOWED", Detail: errNoHead.Error()}
	}
	stats, err := model.Inspect(files.Model, files.Manifest)
	if err != nil {
		return err
	}
	m.Opset, m.Operators, m.Params, m.Nodes = stats.Opset, stats.Operators, stats.Params, stats.Nodes
	m.TensorsDigest, m.Warnings = stats.TensorsDigest, stats.Warnings
	if memory := stats.Memory; memory.Declared {
		m.Carried = &ladder.Carried{
			FlatBytes: memory.FlatBytes, CellBytes: memory.CellBytes,
			Cells: [2]int64{max(1, int64(boards.Sides[0]*boards.Sides[0])), max(1, int64(boards.CellsMax))},
		}
	}
	loaded, err := model.Load(files.Model, files.Manifest)
	if err != nil {
		return err
	}
	if _, err := loaded.Probe(budget); err != nil {
		return err
	}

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
		action, usage, err := seat.Act(view, head, budget)
		m.AdapterOps, m.MemoryBytes = max(m.AdapterOps, usage.PeakOps), max(m.MemoryBytes, usage.MemoryBytes)
		return action, usage.Work, err
	})
}

// program starts anew for each case, since the cases come from different matches.
func (m *measuring) program(ctx context.Context, box *sandbox.Sandbox, files cartridge.EntryFiles) (err error) {
	m.TensorsDigest = cartridge.Digest(files.Program)
	program, err := box.LoadProgram(ctx, files.Program)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, program.Close()) }()
	return m.eachCase(ctx, func(view []byte) (_ []byte, _ int64, err error) {
		process, err := program.Start(ctx, programTerms(m.terms, 0))
		if err != nil {
			return nil, 0, err
		}
		defer func() { err = errors.Join(err, process.Close()) }()
		action, fuel, err := process.Ask(ctx, view)
		if strike, ok := errors.AsType[*sandbox.Strike](err); ok {
			code := "PROGRAM_FAILED"
			if strike.Cause == "fuel" {
				code = model.TooSlow
			}
			err = &ladder.Refusal{Code: code, Detail: strike.Error()}
		}
		return append([]byte(nil), action...), fuel, err
	})
}

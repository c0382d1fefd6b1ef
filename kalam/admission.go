package kalam

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/guard"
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

// CodeRuledTooSlow refuses an entry that took too much processor time. Unlike
// the rest of a report, it depends on the machine.
const CodeRuledTooSlow = "RULED_TOO_SLOW"

// meanFactor is how many times their allowance the cases may take on average.
// It is under the limit of a single turn, so that an entry that stays just
// under that cannot hold a worker through every case, and so that an entry that
// is admitted has room to spare on another machine.
const meanFactor = guard.Factor / 2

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
		m.byHead = headListsActions(game)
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
	// byHead is true if the actions are to be held against the game's head.
	byHead bool
	// earned is what the cases so far may take on average, at the reference speed.
	earned time.Duration
}

// pace guards the cases in all, given the time that they have taken and the
// allowance of the latest. One case's full limit is to spare.
func (m *measuring) pace(spent, allowance, spare time.Duration, slowness func() float64) error {
	m.earned = guard.Scale(m.earned+guard.Limit(allowance)/guard.Factor*meanFactor, 1)
	if most := m.earned + spare; spent > most && spent > guard.Scale(most, slowness()) {
		return guard.Ruling("too slow: the cases up to this one took, in all, more than five times the processor time that their allowance stands for")
	}
	return nil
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
				err = &ladder.Refusal{Code: "ACTION_INVALID", Detail: quoted(bad.Error(), action)}
			}
		}
		if refusal, ok := errors.AsType[*ladder.Refusal](asRefusal(err)); ok {
			return &ladder.Refusal{Code: refusal.Code, Detail: fmt.Sprintf("case %d: %s", i, refusal.Detail)}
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
	if why := whyOffHead(m.terms.Head, view, action); why != "" {
		m.Warnings = []string{fmt.Sprintf("case %d: %s", i, quoted(why, action))}
	}
}

func (m *measuring) model(ctx context.Context, boards cartridge.BoardLimits, files cartridge.EntryFiles) error {
	head, budget := m.terms.Head, modelBudget(ctx, m.terms)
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
	allowance := loaded.Allowance(budget)
	if halted := budget.Guard.Run(ctx, allowance, func() { _, err = loaded.Probe(budget) }); halted != nil {
		return halted
	}
	if err != nil {
		return err
	}
	return m.modelCases(ctx, loaded, budget)
}

func (m *measuring) modelCases(ctx context.Context, loaded *model.Model, budget model.Budget) error {
	head, allowance := m.terms.Head, loaded.Allowance(budget)
	spare := guard.Limit(allowance) + guard.Reserve(budget.MemoryBytes)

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
		var usage model.Usage
		if halted := budget.Guard.Run(ctx, allowance, func() { action, usage, err = seat.Act(view, head, budget) }); halted != nil {
			return nil, 0, halted
		}
		m.AdapterOps, m.MemoryBytes = max(m.AdapterOps, usage.PeakOps), max(m.MemoryBytes, usage.MemoryBytes)
		return action, usage.Work, cmp.Or(err, m.pace(budget.Guard.Spent(), allowance, spare, model.Slowness))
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
	var spent time.Duration
	return m.eachCase(ctx, func(view []byte) (_ []byte, _ int64, err error) {
		terms := programTerms(ctx, m.terms, 0)
		process, err := program.Start(ctx, terms)
		if err != nil {
			return nil, 0, err
		}
		defer func() { err = errors.Join(err, process.Close()) }()
		// Starting earns time by the fuel that it used, or its large allowance would hide slow turns.
		allowance := sandbox.TimeOf(process.Fuel()) + sandbox.TimeOf(terms.TurnFuel)
		action, fuel, err := process.Ask(ctx, view)
		if spent += terms.Guard.Spent(); err == nil {
			m.earned += guard.Reserve(int64(terms.MemoryBytes)) - guard.Reserve(0) // Each start touches its memory anew.
			err = m.pace(spent, allowance, guard.Limit(allowance)+guard.Reserve(0), guard.Slowness)
		}
		if strike, ok := errors.AsType[*sandbox.Strike](err); ok {
			code := "PROGRAM_FAILED"
			if strike.Cause == "fuel" {
				code = model.TooSlow
			}
			err = &ladder.Refusal{Code: code, Detail: quoted(strike.Error(), process.Wrote())}
		}
		return append([]byte(nil), action...), fuel, err
	})
}

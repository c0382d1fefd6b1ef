package kalam

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
	"github.com/rung-ladder/rung/runtime/model"
)

// Measure tries an entry on the reference observations of a game on which a seat is asked
// to move, and reports what [ladder.Judge] needs. An entry's own faults are in the report;
// an error is the platform's or the cartridge's. Memory and args are as for [Shelf.LendFiles].
//
// Loading the entry, each case, and the cases in all are held to limits of processor
// time. Loading a script's runtime is not.
func (s *Shelf) Measure(ctx context.Context, memory *budget.Memory, game *cartridge.Bundle, terms terms.Terms, files entry.Entry, args ...string) (measure.Report, error) {
	return s.measure(ctx, memory, &measuring{game: game, terms: terms, args: args, patience: 1}, files)
}

func (s *Shelf) measure(ctx context.Context, memory *budget.Memory, m *measuring, files entry.Entry) (measure.Report, error) {
	run, err := executorOf(files.Kind, m.args)
	if err != nil {
		return measure.Report{}, err
	}
	if err := m.prepare(files); err != nil {
		return measure.Report{}, err
	}
	on, leave, err := s.platformFor(ctx, memory, files.Kind, m.terms.Runtimes[files.Kind])
	if err != nil {
		return measure.Report{}, err
	}
	defer leave()
	free, err := memory.Work(ctx, footprint.Admission(m.terms, files))
	if err != nil {
		return measure.Report{}, err
	}
	defer free()
	m.on = on
	err = run.measure(ctx, m, files)
	m.nameTheGame()
	return m.Report, err
}

// measuring is one admission.
type measuring struct {
	measure.Report
	game *cartridge.Bundle
	// terms are those of the entry's kind.
	terms    terms.Terms
	args     []string
	patience float64
	on       platform
	head     *model.Head
	views    []json.RawMessage
	// byHead is true if the actions are to be held against the game's head.
	byHead bool
	time   timesheet
	// used is the share of its fuel for the whole admission that a program has burnt.
	// One that would burn more is tried on fewer cases, evenly spread.
	used float64
}

func (m *measuring) prepare(files entry.Entry) (err error) {
	m.Report = measure.Report{Kind: files.Kind, SizeBytes: int64(files.Size()), Stretch: m.terms.Stretch(files.Kind)}
	m.terms = m.terms.For(files.Kind)
	if m.views, err = m.game.Observations(); err != nil {
		return err
	}
	m.head, err = headOf(m.game, m.terms)
	return err
}

// note puts a refusal in the report, and returns any other error.
func (m *measuring) note(err error) error {
	if refused, ok := refusal.As(asRefusal(err)); ok {
		m.Failure = refused
		return nil
	}
	return err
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
		if !asked || m.used > float64(i+1)/float64(len(m.views)) {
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

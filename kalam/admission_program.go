package kalam

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
)

const (
	// startsInAll is how many times its allowance a program may spend on starting in one admission.
	startsInAll = 12
	// scriptFuelInAll is what a script's starts and turns may burn in one admission. An ordinary
	// script uses far more of its allowance than a program does, and its author is waiting.
	scriptFuelInAll = 6000 * terms.FuelPerMS
	// fewestCases is about how many a script is tried on, however much they cost.
	fewestCases = 4
	// tracebackBytes is how much of the end of its log a refusal quotes.
	tracebackBytes = 2000
)

func (programs) measure(ctx context.Context, m *measuring, files entry.Entry) error {
	digests := files.Digests()
	m.TensorsDigest = cmp.Or(digests.FilesHash, digests.ProgramHash)
	m.byHead, m.time.slowness = headListsActions(m.game), guard.Slowness
	m.BankFuel = int64(m.terms.Program.BankFuel)
	var loaded *programCode
	err := m.time.load(ctx, files.Size(), func() (err error) {
		loaded, err = loadProgram(ctx, m.on, files)
		return err
	})
	if loaded != nil {
		defer loaded.free()
	}
	if err != nil {
		return m.note(err)
	}
	m.time.grant(guard.Reserve(0))
	return m.note(m.eachCase(ctx, func(view []byte) ([]byte, int64, error) { return m.programCase(ctx, loaded, view) }))
}

// programCase starts the program anew, since the cases come from different matches.
func (m *measuring) programCase(ctx context.Context, program *programCode, view []byte) (_ []byte, _ int64, err error) {
	allowed := m.terms.Program
	watch := newGuard(m.patience, allowed.MemoryBytes, guard.Slowness)
	process, err := program.start(ctx, m.terms, 0, watch, m.args)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, process.Close()) }()
	startFuel := uint64(process.Fuel())

	action, fuel, err := process.Ask(ctx, view)
	if strike, ok := errors.AsType[*terms.Strike](err); ok {
		_ = process.Close() // A script that is out of fuel now logs where it was.
		return nil, fuel, refusalFor(strike, process.Log())
	}
	if err == nil {
		err = m.refuseNothing(view, action)
	}
	if err != nil {
		return nil, fuel, err
	}
	turnFuel := max(uint64(fuel), allowed.TurnFuel)
	m.used += m.shareOf(startFuel, uint64(fuel))
	m.time.grant(guard.Reserve(allowed.MemoryBytes) - guard.Reserve(0)) // Each start touches its memory anew.
	// Starting earns time by the fuel that it used, or its large allowance would hide slow turns.
	err = m.time.add(watch.Spent(), terms.FuelTime(startFuel)+terms.FuelTime(turnFuel))
	return bytes.Clone(action), fuel, err
}

// refuseNothing refuses a script whose answer is null, unless the game may take that.
func (m *measuring) refuseNothing(view, action []byte) error {
	if !entry.IsScript(m.Kind) || string(action) != "null" || !m.byHead || WhyOffHead(m.head, view, action) == "" {
		return nil
	}
	detail := "act(view) must return an action, but it returned null"
	if m.Kind == entry.KindPython {
		detail = "act(view) must return an action, but it returned None; end every path through act with `return` and the action"
	}
	return &refusal.Error{Code: "ACTION_INVALID", Detail: detail}
}

// shareOf is the part of a whole admission that one case has used up.
func (m *measuring) shareOf(startFuel, turnFuel uint64) float64 {
	if m.on.runtime != nil {
		return min(float64(startFuel+turnFuel)/scriptFuelInAll, 1.0/fewestCases)
	}
	allowed := m.terms.Program
	starts := float64(startFuel) / float64(max(allowed.StartFuel, startFuel, 1))
	banks := float64(turnFuel-min(turnFuel, allowed.TurnFuel)) / float64(max(allowed.BankFuel, 1))
	return max(starts, banks) / startsInAll
}

// refusalFor explains a strike at admission, where there is no match whose log the owner could read.
func refusalFor(strike *terms.Strike, log []byte) *refusal.Error {
	refused := &refusal.Error{Code: "PROGRAM_FAILED", Detail: quoted(strike.Error(), strike.Wrote)}
	if lines := playlog.WithoutEcho(endOf(log), strike.Message); len(lines) > 0 {
		refused.Detail += "\n" + strings.Join(lines, "\n")
	}
	if strike.Cause == "fuel" {
		refused.Code = inference.TooSlow
		refused.Detail += "\nLook for a loop that never ends. If there is none, do less work."
	}
	return refused
}

// endOf returns the last lines of a log, as text that is safe to store and to print.
func endOf(log []byte) []string {
	if cut := len(log) - tracebackBytes; cut > 0 {
		log = log[cut:]
		if _, whole, _ := bytes.Cut(log, []byte("\n")); len(bytes.TrimSpace(whole)) > 0 {
			log = whole
		}
	}
	var lines []string
	for line := range strings.Lines(strings.TrimRight(string(log), " \t\r\n")) {
		lines = append(lines, printable(strings.TrimRight(line, "\r\n"), fullMessage))
	}
	return lines
}

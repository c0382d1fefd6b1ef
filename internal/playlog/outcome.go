// Package playlog is what playing a match leaves beside its replay: the seats' logs and
// notes, the time of each phase, and how a second play differs.
package playlog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/envelope"
)

// An Outcome is a match that was played to its end.
type Outcome struct {
	Replay *envelope.Replay
	// Logs has, for each seat, what its program wrote to standard error.
	Logs [][]byte
	// StruckLogs has each log as it stood when its seat first failed to answer, or nil if it never did.
	StruckLogs [][]byte
	// Notes is by seat too.
	Notes   []Notes
	Timings Timings
}

// Timings split a match's wall time by phase. They decide nothing.
type Timings struct {
	// Open is worldgen and the seating of players.
	Open, Observe, Act, Step, Finish time.Duration
}

// Total is the whole match.
func (t Timings) Total() time.Duration { return t.Open + t.Observe + t.Act + t.Step + t.Finish }

// Notes tell a seat's owner of the actions that were not played as written, and
// cost no strike. They decide nothing, and no replay holds them.
type Notes struct {
	Count int `json:"count"`
	// First holds the earliest 20.
	First []Note `json:"first,omitempty"`
	Last  Note   `json:"last,omitzero"`
}

// A Note is about one turn's action.
type Note struct {
	Turn    int    `json:"turn"`
	Message string `json:"message"`
}

// FullStrikes is how many of a seat's strikes are told in full. The rest are told
// briefly, since a season may allow a thousand and the replay keeps them all.
const FullStrikes = 20

// faults tells a seat's first 20 strikes and first 20 notes, one in each line, in
// the order of their turns. Last come the counts of any that are left out.
func (o *Outcome) faults(seat int) []string {
	strikes, notes := o.Replay.Seats[seat].StrikeCauses, o.Notes[seat]
	told := slices.Clone(strikes[:min(len(strikes), FullStrikes)])
	for _, note := range notes.First {
		told = append(told, note.asStrike())
	}
	slices.SortStableFunc(told, func(a, b envelope.Strike) int { return a.Turn - b.Turn })
	lines := lo.Map(told, func(fault envelope.Strike, _ int) string { return describe(fault) })
	if len(told) < len(strikes)+notes.Count {
		lines = append(lines, fmt.Sprintf("in all, strikes: %d; other actions not played as written: %d", len(strikes), notes.Count))
	}
	return lines
}

// ChiefFault is one line for a seat's owner: its last strike or, if it took none,
// its first note. It is "" for a seat with neither.
func (o *Outcome) ChiefFault(seat int) string {
	strikes, notes := o.Replay.Seats[seat].StrikeCauses, o.Notes[seat]
	switch {
	case len(strikes) > 0:
		return describe(strikes[len(strikes)-1])
	case notes.Count > 0:
		return describe(notes.First[0].asStrike())
	}
	return ""
}

// Log is what a seat's owner is given: what its program wrote to standard error,
// and then its first strikes and notes.
func (o *Outcome) Log(seat int) []byte {
	log, faults := o.Logs[seat], o.faults(seat)
	if len(faults) == 0 {
		return log
	}
	if len(log) > 0 {
		log = append(slices.Clip(log), '\n')
	}
	return fmt.Appendf(log, "From the referee:\n%s\n", strings.Join(faults, "\n"))
}

func (n Note) asStrike() envelope.Strike {
	return envelope.Strike{Turn: n.Turn, Cause: "no strike", Message: n.Message}
}

func describe(strike envelope.Strike) string {
	return fmt.Sprintf("turn %d: %s: %s", strike.Turn, strike.Cause, strike.Message)
}

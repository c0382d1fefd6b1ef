package kalam

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/envelope"
)

// Faults tells a seat's first 20 strikes and first 20 notes, one in each line, in
// the order of their turns. Last come the counts of any that are left out.
func (o *Outcome) Faults(seat int) []string {
	strikes, notes := o.Replay.Seats[seat].StrikeCauses, o.Notes[seat]
	told := slices.Clone(strikes[:min(len(strikes), fullStrikes)])
	for _, note := range notes.First {
		told = append(told, note.asStrike())
	}
	slices.SortStableFunc(told, func(a, b envelope.Strike) int { return a.Turn - b.Turn })
	var lines []string
	for _, fault := range told {
		lines = append(lines, describe(fault))
	}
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
// and then its [Outcome.Faults].
func (o *Outcome) Log(seat int) []byte {
	log, faults := o.Logs[seat], o.Faults(seat)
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

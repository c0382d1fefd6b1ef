package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/playlog"
)

// crashCauses are the strikes whose reason an entry writes to its log as it fails.
var crashCauses = []string{"exception", "trap", "exit"}

// lastWords is the end of a seat's log at its first strike, if that was a crash:
// in any language, the traceback and what was printed just before. Each line starts with "\n".
func lastWords(outcome *playlog.Outcome, seat int) string {
	const mostLines, mostRunes = 30, 300
	strikes, log := outcome.Replay.Seats[seat].StrikeCauses, strings.TrimRight(string(outcome.StruckLogs[seat]), " \r\n")
	if log == "" || len(strikes) == 0 || !slices.Contains(crashCauses, strikes[0].Cause) {
		return ""
	}
	lines := strings.Split(log, "\n")
	lines = lines[max(0, len(lines)-mostLines):]
	if start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Traceback (") }); start > 0 {
		lines = lines[start:]
	}
	var text strings.Builder
	for _, line := range playlog.WithoutEcho(lines, strikes[0].Message) {
		fmt.Fprintf(&text, "\n    %.*s", mostRunes, line)
	}
	return text.String()
}

// noneHint explains a Python seat's null that the game did not take. Unless it is "", it starts with "\n".
func noneHint(outcome *playlog.Outcome, seat int) string {
	if outcome.Replay.Seats[seat].Kind != entry.KindPython || !strings.HasSuffix(outcome.ChiefFault(seat), "the seat wrote: null") {
		return ""
	}
	return "\n    act returned None; end every path through act with `return` and the action"
}

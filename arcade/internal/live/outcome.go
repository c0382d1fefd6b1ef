package live

import (
	"encoding/json"
	"slices"
)

type standing struct {
	SeatID string `json:"seatId"`
	Rank   int    `json:"rank"`
	Score  int64  `json:"score"`
}

// outcome is a result as the protocol's convention has it.
type outcome struct {
	Outcome      string     `json:"outcome"`
	WinnerSeatID string     `json:"winnerSeatId,omitempty"`
	Standings    []standing `json:"standings,omitempty"`
	Reason       string     `json:"reason,omitempty"`
}

func outcomeOf(standings []standing, reason string) json.RawMessage {
	result := outcome{Outcome: "draw", Standings: standings, Reason: reason}
	best := slices.MinFunc(standings, func(a, b standing) int { return a.Rank - b.Rank }).Rank
	leaders := slices.DeleteFunc(slices.Clone(standings), func(s standing) bool { return s.Rank > best })
	if len(standings) == 1 || len(leaders) > 1 && len(leaders) < len(standings) {
		result.Outcome = "complete"
	} else if len(leaders) == 1 {
		result.Outcome, result.WinnerSeatID = "win", leaders[0].SeatID
	}
	return encode(result)
}

const forfeitEvent = "seat.forfeited"

// A forfeit is the payload of a forfeitEvent.
type forfeit struct {
	SeatID string `json:"seatId"`
	Cause  string `json:"cause"`
}

// defeat ends a round of a script, whose rules have no way to play on without a
// seat. Those seats lose, and the others tie.
func (t *Table) defeat(losers []*seat, reason string) {
	standings := make([]standing, len(t.seats))
	for i, s := range t.seats {
		standings[i] = standing{SeatID: s.ID, Rank: 1}
		if slices.Contains(losers, s) {
			standings[i].Rank = len(t.seats) - len(losers) + 1
			t.round.raise(forfeitEvent, encode(forfeit{s.ID, reason}))
		}
	}
	result := outcomeOf(standings, reason)
	t.round.end("match.completed", result)
	t.complete(result)
}

package rounds

import (
	"encoding/json"
	"slices"

	"github.com/rung-ladder/rung/internal/rawjson"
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
	return rawjson.Of(result)
}

const forfeitEvent = "seat.forfeited"

// A forfeit is the payload of a forfeitEvent.
type forfeit struct {
	SeatID string `json:"seatId"`
	Cause  string `json:"cause"`
}

// Winner returns the id of the seat that a result names as its winner, if any.
func Winner(result json.RawMessage) string {
	var said outcome
	_ = json.Unmarshal(result, &said) // A result may be any JSON.
	return said.WinnerSeatID
}

// Defeat ends a round of a JavaScript game, whose rules have no way to play on
// without a seat. Those seats lose, and the others tie. It returns the result.
func (r *Round) Defeat(losers []int, reason string) json.RawMessage {
	standings := make([]standing, len(r.Roster))
	for i, seat := range r.Roster {
		standings[i] = standing{SeatID: seat.SeatID, Rank: 1}
		if slices.Contains(losers, i) {
			standings[i].Rank = len(r.Roster) - len(losers) + 1
			r.raise(forfeitEvent, rawjson.Of(forfeit{seat.SeatID, reason}))
		}
	}
	result := outcomeOf(standings, reason)
	r.end("match.completed", result)
	return result
}

// Abort ends a round without a result, unless it has ended. The status is the match's.
func (r *Round) Abort(status, reason string) {
	if !r.Ended {
		r.end("match."+status, rawjson.Of(map[string]string{"reason": reason}))
	}
}

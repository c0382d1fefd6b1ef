package conform

import (
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/terms"
)

const (
	// Real matches are fuller than random ones, so a call may use only half of each ceiling here.
	mostShare = 50

	headroomTurns = 2000
)

// gauge keeps the call that came nearest to a ceiling.
type gauge struct {
	percent int64
	what    string
	call    Call
	turn    int
}

// headroom plays whole matches on the smallest and the largest board.
func (s *suite) headroom() (string, error) {
	boards := s.boardsBySize()
	var worst gauge
	for _, board := range []cartridge.Board{boards[0], boards[len(boards)-1]} {
		m := s.newMatch(board, 2, headroomTurns)
		err := s.record(m, func(t turn) {
			s.weigh(&worst, len(m.turns), m.opened, t.observed, t.stepped, t.finished)
			m.turns = append(m.turns, turn{delta: t.delta})
		})
		if err != nil {
			return "", err
		}
		decoded, err := s.ask(m.decodeCall(object{"turn": len(m.turns)}))
		if err != nil {
			return "", m.at(len(m.turns), err)
		}
		if s.weigh(&worst, len(m.turns), m.last.finished, decoded); worst.percent > mostShare {
			return "", m.at(worst.turn, worst.call.fail("%s; keep under %d%%, since real matches are fuller", worst.what, mostShare))
		}
	}
	return "at most, " + worst.what, nil
}

// weigh stops looking once a call is over the share, so that the first such is reported.
func (s *suite) weigh(worst *gauge, turn int, exchanges ...exchange) {
	for _, e := range exchanges {
		limits := s.engineFor(e.Call).Limits()
		for _, ceiling := range []struct {
			name       string
			used, most int64
		}{
			{"request bytes", int64(len(e.Input)), int64(limits.MaxRequestBytes)},
			{"response bytes", int64(len(e.output)), int64(limits.MaxResponseBytes)},
			{"bytes of memory", int64(e.usage.MemoryBytes), int64(limits.MaxMemoryBytes)},
			// Time is judged by fuel, so that the verdict is the same on every machine.
			{"fuel", e.usage.Fuel, min(limits.FuelBackstop, int64(limits.MaxTimeoutMS)*terms.FuelPerMS)},
		} {
			if percent := (ceiling.used*100 + ceiling.most - 1) / ceiling.most; percent > worst.percent && worst.percent <= mostShare {
				what := fmt.Sprintf("%s uses %d of %d %s (%d%%)", e.Function, ceiling.used, ceiling.most, ceiling.name, percent)
				*worst = gauge{percent, what, e.Call, turn}
			}
		}
	}
}

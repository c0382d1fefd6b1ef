package playlog

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/rung-ladder/rung/internal/envelope"
)

// A Difference is the first place where a match played again leaves its replay.
type Difference struct {
	// What is "turn 17", or a key of the envelope.
	What     string `json:"what"`
	Recorded string `json:"recorded"`
	Played   string `json:"played"`
}

func (d *Difference) Error() string {
	return fmt.Sprintf("%s differs: the replay records %.400s, but the entries give %.400s", d.What, d.Recorded, d.Played)
}

// Compare returns a [*Difference] unless two replays have the same actions, strikes and result.
func Compare(recorded, played *envelope.Replay) error {
	for turn := range min(len(recorded.Deltas), len(played.Deltas)) {
		if !reflect.DeepEqual(readDelta(recorded.Deltas[turn]), readDelta(played.Deltas[turn])) {
			return &Difference{fmt.Sprintf("turn %d", turn), string(recorded.Deltas[turn]), string(played.Deltas[turn])}
		}
	}
	type field struct {
		what             string
		recorded, played any
	}
	fields := []field{
		{"the number of deltas", len(recorded.Deltas), len(played.Deltas)},
		{"turns", recorded.Turns, played.Turns},
		{"reason", recorded.Reason, played.Reason},
		{"scores", recorded.Scores, played.Scores},
		{"engine_ranks", recorded.EngineRanks, played.EngineRanks},
		{"map_id", recorded.BoardID, played.BoardID},
	}
	for i, seat := range recorded.Seats[:min(len(recorded.Seats), len(played.Seats))] {
		fields = append(fields,
			field{fmt.Sprintf("seats[%d].strikes", i), seat.Strikes, played.Seats[i].Strikes},
			field{fmt.Sprintf("seats[%d].forfeited", i), seat.Forfeited, played.Seats[i].Forfeited})
	}
	if recorded.ResultDigest != "" && recorded.EngineDigest == played.EngineDigest {
		fields = append(fields, field{"result_digest", recorded.ResultDigest, played.ResultDigest})
	}
	if i := slices.IndexFunc(fields, func(f field) bool { return !reflect.DeepEqual(f.recorded, f.played) }); i >= 0 {
		return &Difference{fields[i].what, fmt.Sprint(fields[i].recorded), fmt.Sprint(fields[i].played)}
	}
	return nil
}

// readDelta leaves out the match's place in its wave.
func readDelta(delta json.RawMessage) map[string]any {
	var members map[string]any
	_ = json.Unmarshal(delta, &members) // What is no object reads as nil, and equals no played delta.
	delete(members, "m")
	return members
}

package viewer

import (
	"encoding/json"
	"fmt"

	"github.com/rung-ladder/rung/internal/userfile"
)

const maxLessons = 24

// A Lesson shows one rule by a short match.
type Lesson struct {
	Title   string `json:"title"`
	Caption string `json:"caption"`
	// Seat, if set, is the seat through whose eyes the match is seen.
	Seat *int `json:"seat,omitempty"`
	// Speed is the player's, from 0.25 to 8. Default 1.
	Speed float64 `json:"speed,omitempty"`
	// Replay is an envelope, of which "map" and "deltas" are enough.
	Replay map[string]json.RawMessage `json:"replay"`
}

// ParseLessons reads a lessons.json.
func ParseLessons(name string, data []byte) ([]Lesson, error) {
	var lessons []Lesson
	if err := userfile.StrictJSON(name, data, &lessons); err != nil {
		return nil, err
	}
	if len(lessons) > maxLessons {
		return nil, fmt.Errorf("%s: there are %d lessons; the most is %d", name, len(lessons), maxLessons)
	}
	for i, lesson := range lessons {
		if lesson.Title == "" || lesson.Caption == "" || lesson.Replay["map"] == nil {
			return nil, fmt.Errorf(`%s: lesson %d needs a "title", a "caption" and a "replay" with a "map"`, name, i+1)
		}
	}
	return lessons, nil
}

// stampLessons makes each lesson a match of the engine being built: its moves
// are the author's, and what comes of them is that engine's to say.
func stampLessons(name string, data []byte, engine Engine) ([]byte, error) {
	lessons, err := ParseLessons(name, data)
	if err != nil {
		return nil, err
	}
	for _, lesson := range lessons {
		lesson.Replay["game"], lesson.Replay["engine_digest"] = encode(engine.Game), encode(engine.Digest)
	}
	return append(encode(lessons), '\n'), nil
}

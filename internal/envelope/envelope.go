// Package envelope is the data of a replay file, and what follows from that alone:
// its ranks and its digest. Package cartridge reads, decodes and verifies replays.
package envelope

import (
	"encoding/json"
	"slices"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/terms"
)

const (
	// MaxBytes is the size of the largest envelope that is read.
	MaxBytes = 64 << 20
	// MaxDeltaBytes bounds a match's deltas together. It keeps a replay, with its
	// board, within the default ceiling on a request to decode it.
	MaxDeltaBytes = 30 << 20
)

// A Replay is the envelope of one match: where it began, what each seat did and
// how it ended. Envelopes from TinyBrains lack Game, Terms and ResultDigest.
type Replay struct {
	Game         string `json:"game,omitempty"`
	MatchID      string `json:"match_id"`
	EngineDigest string `json:"engine_digest"`
	// Host is free text that names the program that played the match.
	Host string `json:"orion_version,omitempty"`

	Seed          uint64       `json:"seed"`
	MaxTurns      int          `json:"max_turns"`
	StrikeCeiling int          `json:"strike_ceiling,omitempty"`
	Terms         *terms.Terms `json:"terms,omitempty"`
	Seats         []Seat       `json:"seats,omitempty"`

	// EngineRanks are the cartridge's. [Replay.Ranks] counts forfeits too.
	EngineRanks []int   `json:"engine_ranks"`
	Scores      []int64 `json:"scores"`
	Reason      string  `json:"reason"`
	Turns       int     `json:"turns"`
	// ResultDigest is [Replay.Digest] as it was when the match ended.
	ResultDigest string `json:"result_digest,omitempty"`

	BoardID string            `json:"map_id"`
	Board   json.RawMessage   `json:"map"`
	Deltas  []json.RawMessage `json:"deltas"`
}

// A Seat records who played and how they kept the terms.
type Seat struct {
	Seat int `json:"seat"`
	// Label is the name to show. Model is a ladder's name for the version.
	Label string `json:"label,omitempty"`
	Model string `json:"model,omitempty"`
	// Kind is one of [entry.Kinds], or a word for a seat that is no entry.
	Kind string `json:"kind,omitempty"`
	entry.Digests
	// Args are the arguments that a program or a script was given in local play.
	Args []string `json:"args,omitempty"`
	// Script holds a scripted seat's orders, as in a match file.
	Script json.RawMessage `json:"script,omitempty"`
	// MaxWork is a weight class's cap on a turn's work or fuel, if it has one.
	MaxWork int64 `json:"max_work,omitempty"`

	Strikes      int      `json:"strikes"`
	StrikeCauses []Strike `json:"strike_causes,omitempty"`
	Forfeited    bool     `json:"forfeited"`
	// ForfeitMove is the seat's own move on which it forfeited, counted from 1.
	// Matches of semantics 1 lack it.
	ForfeitMove int `json:"forfeit_move,omitempty"`

	// Timings, which decide nothing.
	InferTurns   int   `json:"infer_turns"`
	InferUSTotal int64 `json:"infer_us_total"`
	InferUSMax   int64 `json:"infer_us_max"`
}

// A Strike is a turn that a seat lost by its own fault.
type Strike struct {
	Turn int `json:"turn"`
	// Cause is a stable word, and Message is for people.
	Cause   string `json:"cause"`
	Message string `json:"message,omitempty"`
}

// CauseTooSlow is the strike of a seat that took far more processor time than
// its allowance stands for. It forfeits at once. It is the one ruling that does
// not follow from a match's inputs, so a second play takes it from the replay.
// A model that is over its budget of work gets an ordinary strike, "too_slow".
const CauseTooSlow = "ruled_too_slow"

// Ruling returns the strike with which a seat was ruled too slow, or nil.
func (s Seat) Ruling() *Strike {
	i := slices.IndexFunc(s.StrikeCauses, func(strike Strike) bool { return strike.Cause == CauseTooSlow })
	if i < 0 {
		return nil
	}
	return &s.StrikeCauses[i]
}

// Encode returns the envelope as one line of JSON.
func (r *Replay) Encode() ([]byte, error) {
	data, err := rawjson.Encode(r)
	return append(data, '\n'), err
}

// Digest names what happened: the engine, board, seed, terms, entries, actions,
// strikes and result. It leaves out names, timings, the wording of strikes and
// the match's place in its wave, so every run of one match has one digest,
// however its JSON is laid out.
func (r *Replay) Digest() (string, error) {
	seats := make([]any, len(r.Seats))
	for i, seat := range r.Seats {
		strikes := lo.Map(seat.StrikeCauses, func(strike Strike, _ int) any { return []any{strike.Turn, strike.Cause} })
		facts := []any{seat.Seat, seat.WeightsHash, seat.ManifestHash, seat.ProgramHash, seat.MaxWork, seat.Strikes, strikes, seat.Forfeited}
		if seat.ForfeitMove > 0 {
			facts = append(facts, seat.ForfeitMove)
		}
		// A seat with neither has the digest that earlier releases gave it. FilesHash covers a script's kind.
		if seat.FilesHash != "" || len(seat.Args) > 0 {
			facts = append(facts, map[string]any{"files_hash": seat.FilesHash, "args": append([]string{}, seat.Args...)})
		}
		seats[i] = facts
	}
	text, err := rawjson.Encode(map[string]any{
		"engine_digest": r.EngineDigest, "seed": r.Seed, "max_turns": r.MaxTurns, "map": r.Board,
		"terms": r.Terms, "seats": seats, "deltas": r.Deltas,
		"engine_ranks": r.EngineRanks, "scores": r.Scores, "reason": r.Reason, "turns": r.Turns,
	})
	if err != nil {
		return "", err
	}
	// Decoding and encoding again sorts the keys of whatever was kept as text.
	document, err := rawjson.Decode(text)
	if err != nil {
		return "", err
	}
	deltas, _ := document.(map[string]any)["deltas"].([]any)
	for _, delta := range deltas {
		if members, ok := delta.(map[string]any); ok {
			delete(members, "m")
		}
	}
	text, err = rawjson.Encode(document)
	return digest.Of(text), err
}

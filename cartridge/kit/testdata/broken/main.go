// A cartridge, written without the SDK, that has the fault which its slug
// names. As "sound" it has none. Each turn a seat calls 0 or 1, and scores if
// a coin agrees.
package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

type object = map[string]any

type board struct {
	ID      string `json:"id"`
	Players int    `json:"players"`
}

type match struct {
	Board       board
	Coin        uint64
	Turn, Turns int
	Scores      []int
}

type request struct {
	Seeds    []uint64
	Seed     uint64
	Players  int
	Map      *board
	Maps     []*board
	MaxTurns int    `json:"max_turns"`
	State    string `json:"wave_state"`
	Refs     []json.RawMessage
	Actions  []json.RawMessage
	Payload  *request
	Deltas   []struct{ A []string }
	Turn     int
	From, To *int
}

type seat struct {
	M, Seat int
	Action  json.RawMessage
}

// refusal is an error of the caller's.
type refusal string

var (
	fault string
	calls int
)

func require(ok bool, code string) {
	if !ok {
		panic(refusal(code))
	}
}

func open(b *board, seed uint64, maxTurns int) *match {
	require(b != nil, "NO_MAP")
	require(fault != "boards" || b.Players < 3, "MAP_BAD_SHAPE")
	if maxTurns == 0 {
		maxTurns = 100
	}
	m := &match{*b, seed, 0, min(maxTurns, 2+b.Players), make([]int, b.Players)}
	if fault == "play" {
		m.Turns = 1000
	}
	if fault == "fairness" {
		m.Scores[0] = 1
	}
	return m
}

func (m *match) done() bool { return m.Turn == m.Turns }

func (m *match) play(moves []string) {
	for seat, move := range moves {
		if m.Coin = m.Coin*6364136223846793005 + 1442695040888963407; move == fmt.Sprint(m.Coin>>63) {
			m.Scores[seat]++
		}
	}
	m.Turn++
}

func (m *match) ranks() (ranks []int) {
	for _, own := range m.Scores {
		ranks = append(ranks, 1+len(slices.DeleteFunc(slices.Clone(m.Scores), func(other int) bool { return other <= own })))
		if fault == "results" {
			ranks[len(ranks)-1]--
		}
	}
	return ranks
}

func answer(label, input string) object {
	var in request
	require(json.Unmarshal([]byte(input), &in) == nil, "BAD_INPUT")
	var wave []*match
	if label == "observe" || label == "step" || label == "finish" {
		if json.Unmarshal([]byte(in.State), &wave) != nil {
			require(fault == "junk-state" && in.State != "", "BAD_STATE")
			panic("a damaged state")
		}
	}
	switch label {
	case "worldgen":
		require(len(in.Seeds) > 0, "NO_SEEDS")
		if fault == "headroom" && in.MaxTurns > 24 {
			held = append(held, make([]byte, 32<<20))
		}
		for i, seed := range in.Seeds {
			if i < len(in.Maps) {
				in.Map = in.Maps[i]
			}
			if fault == "waves" {
				seed += uint64(i)
			}
			wave = append(wave, open(in.Map, seed, in.MaxTurns))
			require(in.Players == 0 || in.Players == in.Map.Players, "PLAYER_COUNT")
		}
		return object{"wave_state": encode(wave), "matches": len(wave), "seats": wave[0].Board.Players}
	case "observe":
		return observe(wave, in.Refs, input)
	case "step":
		return step(wave, in.Actions)
	case "finish":
		var results []object
		for i, m := range wave {
			results = append(results, object{"m": i, "ranks": m.ranks(), "scores": m.Scores, "reason": "over", "turns": m.Turn, "done": m.done(), "map": m.Board})
		}
		return object{"results": results}
	case "replay-decode":
		return decode(in)
	}
	require(fault == "manifests", "UNKNOWN_FUNCTION")
	return object{}
}

func observe(wave []*match, refs []json.RawMessage, input string) object {
	views := []object{}
	for i, m := range wave {
		for s := 0; s < m.Board.Players && (!m.done() || fault == "ending" && len(wave) == 1); s++ {
			view := object{"score": m.Scores[s]}
			switch fault {
			case "determinism":
				view["tidy"] = !strings.Contains(input, "\n")
			case "reuse":
				view["calls"] = calls
			case "schemas":
				view["score"] = "none"
			}
			views = append(views, object{"m": i, "seat": s, "view": view})
			for _, ref := range slices.Backward(refs) {
				var at seat
				if json.Unmarshal(ref, &at); at.M == i && at.Seat == s && fault != "refs" {
					views[len(views)-1]["ref"] = ref
				}
			}
		}
	}
	return object{"views": views}
}

func step(wave []*match, actions []json.RawMessage) object {
	var live []seat
	moves := make([][]string, len(wave))
	for i, m := range wave {
		moves[i] = make([]string, m.Board.Players)
		for s := 0; s < m.Board.Players && !m.done(); s++ {
			live = append(live, seat{M: i, Seat: s})
		}
	}
	explicit := slices.ContainsFunc(actions, func(a json.RawMessage) bool { return a[0] == '{' })
	require(explicit || len(actions) == len(live), "BAD_ACTION")
	if !explicit && fault == "action-forms" {
		slices.Reverse(actions)
	}
	for i, action := range actions {
		var at seat
		if explicit {
			require(json.Unmarshal(action, &at) == nil && uint(at.M) < uint(len(wave)) && uint(at.Seat) < uint(len(moves[at.M])), "BAD_ACTION")
		} else {
			at = seat{live[i].M, live[i].Seat, action}
		}
		if len(at.Action) == 1 || fault == "large-actions" && len(at.Action) > 100 {
			moves[at.M][at.Seat] = string(at.Action)
		}
		if fault == "junk-actions" && string(at.Action) == "-1" {
			panic("index out of range")
		}
	}

	deltas, ended, done := []object{}, []int{}, []bool{}
	for i, m := range wave {
		if !m.done() {
			deltas = append(deltas, object{"m": i, "t": m.Turn, "a": moves[i]})
			if m.play(moves[i]); m.done() {
				ended = append(ended, i)
			}
		} else if fault == "state" && len(wave) == 1 {
			m.Board.ID = ""
		}
		done = append(done, m.done())
	}
	return object{"wave_state": encode(wave), "done": done, "ended": ended, "replay_delta": deltas}
}

func decode(in request) object {
	require(in.Payload != nil, "BAD_REPLAY")
	if fault == "replays" {
		in.Payload.Seed = uint64(float64(in.Payload.Seed))
	}
	m := open(in.Payload.Map, in.Payload.Seed, in.Payload.MaxTurns)
	frames := []object{{"turn": 0, "score": slices.Clone(m.Scores)}}
	for _, delta := range in.Payload.Deltas {
		m.play(delta.A)
		frames = append(frames, object{"turn": m.Turn, "score": slices.Clone(m.Scores)})
	}
	if in.From == nil {
		return object{"frame": frames[min(in.Turn, m.Turn)]}
	}
	from, to := min(*in.From, *in.To), min(max(*in.From, *in.To), m.Turn)
	return object{"from": from, "to": to, "frames": frames[from : to+1]}
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var (
	area [6]uint32
	held [][]byte
)

//go:wasmexport cabi_realloc
func realloc(_, _, _, size uint32) unsafe.Pointer {
	held = append(held, make([]byte, size+1))
	return unsafe.Pointer(&held[len(held)-1][0])
}

//go:wasmexport orion:plugin/functions@1.0.0#invoke
func invoke(function, input string) (result unsafe.Pointer) {
	give := func(tag uint32, text string) {
		held = [][]byte{[]byte(text)}
		area = [6]uint32{tag, uint32(uintptr(unsafe.Pointer(&held[0][0]))), uint32(len(text))}
		result = unsafe.Pointer(&area)
	}
	defer func() {
		if cause := recover(); cause != nil {
			give(1, string(cause.(refusal)))
		}
	}()
	name := strings.Split(function, ".")
	fault, calls = name[1], calls+1
	give(0, encode(answer(name[2], input)))
	return result
}

// init fills the caches of encoding/json, which every instance then starts with.
func init() {
	opened := answer("worldgen", `{"seeds":[1],"map":{"players":2}}`)
	for _, label := range []string{"observe", "step", "finish"} {
		encode(answer(label, encode(object{"wave_state": opened["wave_state"], "actions": []seat{{}}})))
	}
}

func main() {}

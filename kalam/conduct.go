package kalam

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

// The causes of the strikes that the referee gives.
const (
	causeBadAction     = "bad_action"     // too long, or not JSON
	causeIllegalAction = "illegal_action" // the cartridge said so
	causeStepFailed    = "step_failed"    // the cartridge fails with it
	causeReplayShare   = "replay_share"   // it does not fit the seat's share of the replay
)

const (
	// A strike is told in full or briefly: see [playlog.FullStrikes].
	fullMessage, fullQuote   = 400, 80
	briefMessage, briefQuote = 64, 24
	maxNotes                 = 20
)

// conduct is what the referee knows of a seat beyond the replay.
type conduct struct {
	// moves counts the turns on which the seat acted or was struck, and
	// movedOn is 1 more than the last of them.
	moves, movedOn int
	// bytes is what it has paid from its share of the replay.
	bytes   int
	excused bool
	notes   playlog.Notes
}

func (r *Referee) conduct(match, seat int) *conduct { return &r.records[match].seats[seat] }

func (c *conduct) move(turn int) {
	if c.movedOn <= turn {
		c.moves++
		c.movedOn = turn + 1
	}
}

// Notes returns a seat's notes so far.
func (r *Referee) Notes(match, seat int) playlog.Notes { return r.conduct(match, seat).notes }

func (r *Referee) note(match, seat int, message string, wrote []byte) {
	notes := &r.conduct(match, seat).notes
	notes.Count++
	notes.Last = playlog.Note{Turn: r.turn, Message: quoted(message, wrote)}
	if len(notes.First) < maxNotes {
		notes.First = append(notes.First, notes.Last)
	}
}

// Excuse gives a seat notes in place of strikes, so that it never forfeits. It
// is for one that is learning which actions are legal.
func (r *Referee) Excuse(match, seat int) { r.conduct(match, seat).excused = true }

// Strike charges a seat with a lost turn. At the ceiling, or at once if it is
// too slow, it forfeits, and its match plays on without it.
func (r *Referee) Strike(match, seat int, strike *terms.Strike) {
	s, c := r.Seat(match, seat), r.conduct(match, seat)
	if s.Forfeited {
		return
	}
	if c.excused {
		r.note(match, seat, strike.Message, strike.Wrote)
		return
	}
	c.move(r.turn)
	message := quoted(strike.Message, strike.Wrote)
	if s.Strikes >= playlog.FullStrikes {
		message = explain(strike.Message, briefMessage, strike.Wrote, briefQuote)
	}
	s.Strikes++
	s.StrikeCauses = append(s.StrikeCauses, envelope.Strike{Turn: r.turn, Cause: strike.Cause, Message: message})
	s.Forfeited = s.Strikes >= r.terms.StrikeCeiling || strike.Cause == envelope.CauseTooSlow
	if s.Forfeited && r.sinceSemantics2() {
		s.ForfeitMove = c.moves
	}
}

// hear acts on a step's faults. A cartridge cannot tell silence from the action
// null, so only the faults of seats that acted count. For a cartridge that
// reports none, the game's head is asked, and its word costs no strike.
func (r *Referee) hear(actions []cartridge.Action, faults []cartridge.Fault) {
	if faults == nil {
		faults = r.faultsByHead(actions)
	}
	if len(faults) == 0 {
		return
	}
	wrote := map[[2]int][]byte{}
	for _, action := range actions {
		wrote[[2]int{action.Match, action.Seat}] = action.JSON
	}
	for _, fault := range faults {
		seat := [2]int{fault.Match, fault.Seat}
		action, acted := wrote[seat]
		delete(wrote, seat) // One action is at most one strike.
		message := cmp.Or(fault.Message, "the game did not take the action")
		switch {
		case acted && fault.Strike && r.sinceSemantics2():
			r.Strike(fault.Match, fault.Seat, &terms.Strike{Cause: causeIllegalAction, Message: message, Wrote: action})
		case acted:
			r.note(fault.Match, fault.Seat, message, action)
		}
	}
}

func (r *Referee) faultsByHead(actions []cartridge.Action) (faults []cartridge.Fault) {
	if !headListsActions(r.game.Bundle) {
		return nil
	}
	for _, action := range actions {
		if r.Seat(action.Match, action.Seat).Kind == entry.KindModel {
			continue // The head made its action.
		}
		if why := r.offHead(action); why != "" {
			faults = append(faults, cartridge.Fault{Match: action.Match, Seat: action.Seat, Message: why})
		}
	}
	return faults
}

// headListsActions is false for a JavaScript game, whose rules take more than its head offers.
func headListsActions(game *cartridge.Bundle) bool {
	_, scripted := game.File(cartridge.DocumentFile)
	return !scripted
}

// offHead is [WhyOffHead] for an action of this turn.
func (r *Referee) offHead(action cartridge.Action) string {
	at, seen := slices.BinarySearchFunc(r.views, action, func(v cartridge.View, a cartridge.Action) int {
		return cmp.Or(v.Match-a.Match, v.Seat-a.Seat)
	})
	if !seen {
		return ""
	}
	return WhyOffHead(r.head, r.views[at].JSON, action.JSON)
}

// WhyOffHead says why a head could not have made an action from a view. It is ""
// if it could, or if there is no telling.
func WhyOffHead(head *model.Head, view, action []byte) string {
	if head == nil || len(head.Choices()) == 0 {
		return ""
	}
	options, err := head.Options(view)
	if err != nil {
		return ""
	}
	picks, err := head.Picks(action)
	if err != nil || len(picks) != options.Units {
		return fmt.Sprintf("the action holds %d choices where the view calls for %d", len(picks), options.Units)
	}
	for _, pick := range picks {
		if _, legal := slices.BinarySearch(options.Legal, pick); !legal {
			return "the action is not made of the choices that the game offers this turn"
		}
	}
	return ""
}

// explain joins a message and the start of what the seat wrote, if it wrote anything.
func explain(message string, messageBytes int, wrote []byte, quoteBytes int) string {
	message = printable(message, messageBytes)
	if len(wrote) == 0 {
		return message
	}
	start := string(wrote[:min(len(wrote), quoteBytes+utf8.UTFMax)])
	return strings.TrimSuffix(message, ".") + "; the seat wrote: " + printable(start, quoteBytes)
}

// printable cuts text to about most bytes, and escapes what a terminal, a page
// or a database would not take as it is.
func printable(text string, most int) string {
	var out strings.Builder
	for text != "" {
		if out.Len() >= most {
			return out.String() + "…"
		}
		char, size := utf8.DecodeRuneInString(text)
		if char == utf8.RuneError || !unicode.IsPrint(char) {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			out.WriteRune(char)
		}
		text = text[size:]
	}
	return out.String()
}

// quoted is [explain] at full length.
func quoted(message string, wrote []byte) string {
	return explain(message, fullMessage, wrote, fullQuote)
}

package live

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

func (t *Table) seatByID(id string) *seat {
	if i := slices.IndexFunc(t.seats, func(s *seat) bool { return s.ID == id }); i >= 0 {
		return t.seats[i]
	}
	return nil
}

// ownSeat returns a seat that the actor holds.
func (t *Table) ownSeat(actor, id string) (*seat, error) {
	s := t.seatByID(id)
	if s == nil {
		return nil, refuse.NotFound("This match has no seat %.140q.", id)
	}
	if actor == "" || s.ActorID != actor {
		return nil, refuse.Control("You do not hold this seat.")
	}
	return s, nil
}

func (t *Table) joinable(s *seat) bool {
	return s.Status == arcade.SeatOpen && !t.Match.Over() && (t.Match.Status == arcade.InLobby || t.Spec.Seats.LateJoin || s.Released)
}

func (t *Table) admits(actor string, claim *arcade.Claim) error {
	claim.ControllerKind = cmp.Or(claim.ControllerKind, arcade.Human)
	switch {
	case claim.ControllerID == "" || strings.ContainsFunc(claim.ControllerID, unicode.IsControl):
		return refuse.Field("controllerId", "must be text without control characters")
	case actor == "" || !t.invited(actor):
		return refuse.Control("This match is by invitation.")
	case !slices.Contains(t.Match.Lobby.AllowedControllers, claim.ControllerKind):
		return refuse.Control("This match takes no %s controllers.", claim.ControllerKind)
	case t.Match.Over():
		return refuse.NotRunning("The match is over.")
	}
	return nil
}

func (s *seat) heldBy(actor string, claim arcade.Claim) bool {
	return s.ActorID == actor && s.ControllerID == claim.ControllerID
}

// Claim takes a seat. The match starts when enough are taken.
func (t *Table) Claim(actor, seatID string, claim arcade.Claim) (arcade.Match, error) {
	return t.call(actor, func() error { return t.claim(actor, seatID, claim, nil) })
}

func (t *Table) claim(actor, seatID string, claim arcade.Claim, bot *arcade.Bot) error {
	if err := t.admits(actor, &claim); err != nil {
		return err
	}
	s := t.seatByID(seatID)
	switch {
	case s == nil:
		return refuse.NotFound("This match has no seat %.140q.", seatID)
	case s.heldBy(actor, claim):
		return nil
	case s.Status != arcade.SeatOpen:
		return refuse.Conflict("That seat is taken.")
	case !t.joinable(s):
		return refuse.Conflict("This game cannot be joined once it has started.")
	}
	s.seat(actor, claim, bot)
	t.attend()

	needed := len(t.seats)
	if t.Spec.Seats.LateJoin {
		needed = t.Spec.Seats.Min
	}
	taken := slices.DeleteFunc(slices.Clone(t.seats), func(s *seat) bool { return s.Status == arcade.SeatOpen })
	if t.Match.Status == arcade.InLobby && len(taken) >= needed {
		t.start()
	} else {
		t.commit()
	}
	return nil
}

func (s *seat) seat(actor string, claim arcade.Claim, bot *arcade.Bot) {
	s.Status, s.ActorID, s.ControllerID, s.ControllerKind = arcade.SeatClaimed, actor, claim.ControllerID, claim.ControllerKind
	if s.Bot = bot; bot != nil {
		s.Status = arcade.SeatConnected
	}
}

// Join takes the first open seat, unless this controller already has one.
func (t *Table) Join(actor string, claim arcade.Claim) (seated arcade.Seated, err error) {
	seated.Match, err = t.call(actor, func() error {
		if err := t.admits(actor, &claim); err != nil {
			return err
		}
		i := slices.IndexFunc(t.seats, func(s *seat) bool { return s.heldBy(actor, claim) })
		if i < 0 {
			i = slices.IndexFunc(t.seats, t.joinable)
		}
		if i < 0 {
			return refuse.Conflict("The lobby is full.")
		}
		seated.SeatID = t.seats[i].ID
		return t.claim(actor, seated.SeatID, claim, nil)
	})
	return seated, err
}

func (t *Table) controlled(actor, seatID, expected string) (*seat, error) {
	s, err := t.ownSeat(actor, seatID)
	if err == nil && s.ControllerID != expected {
		return nil, refuse.Conflict("The seat has another controller now.")
	}
	if err == nil && t.Match.Over() {
		return nil, refuse.NotRunning("The match is over.")
	}
	return s, err
}

func (t *Table) Release(actor, seatID string, release arcade.SeatRelease) (arcade.Match, error) {
	return t.call(actor, func() error {
		s, err := t.controlled(actor, seatID, release.ExpectedControllerID)
		if err == nil {
			t.vacate(s)
		}
		return err
	})
}

func (t *Table) vacate(s *seat) {
	t.unseat(s, "seat-released")
	s.Status, s.ActorID, s.ControllerID, s.ControllerKind, s.Released = arcade.SeatOpen, "", "", "", true
	// Whoever leaves a lobby has seen this seat's secrets, and may sit down opposite.
	if t.Match.Status == arcade.InLobby && !t.SeedChosen {
		t.deal()
	}
	t.commit()
}

// HandOff passes a seat to another of its actor's controllers.
func (t *Table) HandOff(actor, seatID string, handoff arcade.Handoff) (arcade.Match, error) {
	return t.call(actor, func() error {
		s, err := t.controlled(actor, seatID, handoff.ExpectedControllerID)
		if err != nil {
			return err
		}
		return t.handOff(s, handoff.Claim, nil)
	})
}

func (t *Table) handOff(s *seat, claim arcade.Claim, bot *arcade.Bot) error {
	if err := t.admits(s.ActorID, &claim); err != nil {
		return err
	}
	t.unseat(s, "controller-changed")
	s.seat(s.ActorID, claim, bot)
	t.attend()
	t.commit()
	return nil
}

// unseat ends all that the seat's controller has: its held control, sessions,
// tickets, script and bot.
func (t *Table) unseat(s *seat, reason string) {
	t.letGo(s)
	for _, session := range t.sessions {
		if session.seat == s {
			t.revoke(session, reason)
		}
	}
	maps.DeleteFunc(t.tickets, func(_ string, unused *ticket) bool { return unused.seat == s })
	s.dismissBot()
	*s.holding, s.pilot = holding{}, pilot{}
}

func (t *Table) sits(actor string) bool {
	return actor != "" && slices.ContainsFunc(t.seats, func(s *seat) bool { return s.ActorID == actor })
}

func (t *Table) invited(actor string) bool {
	lobby := t.Match.Lobby
	return lobby.JoinPolicy == "open" || actor == t.Match.OwnerID || slices.Contains(lobby.InvitedActorIDs, actor)
}

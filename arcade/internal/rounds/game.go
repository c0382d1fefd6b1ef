// Package rounds plays the rules of a live game, with a record and no clock. Tables,
// paid play and dry runs all loop around a [Round].
//
// An ordinary cartridge is played a whole turn at a time, by the ladder's referee.
// A JavaScript game takes one action or tick at a time.
package rounds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Game is a release that is ready to play.
type Game struct {
	ReleaseID string
	Manifest  arcade.Manifest
	Cartridge *cartridge.Game
	// Document is set for a cartridge that takes the live calls. Any other is
	// played a whole turn at a time.
	Document *arcade.Document
	// Withdrawn, if set, says why the game may no longer run, or returns nil. Its
	// tables ask before each operation, so it must be quick.
	Withdrawn func() error
}

// rules are pure: a call that fails leaves its position as it was.
type rules interface {
	// seating checks a configuration and returns the seats that it calls for.
	seating(configuration []byte) (arcade.Seating, error)
	// open takes the version of a cartridge's rules.
	open(ctx context.Context, setup *Setup, v version) (*Position, error)
	// act returns the next position with its views, or a verdict.
	act(ctx context.Context, p *Position, seat int, action arcade.Action) (*Position, *verdict, error)
	look(ctx context.Context, p *Position) error
}

func (g *Game) rules() rules {
	if g.Document != nil {
		return scriptRules{g}
	}
	return turnRules{g}
}

func (g *Game) rulesDigest() string {
	return cmp.Or(g.Manifest.Spec.Runtime.Digest, g.Manifest.Spec.Runtime.Artifact)
}

const maxConfigurationBytes = 32 << 10

// Seats checks a configuration, and returns the seats of a match that has it.
// Their ids are sea_<stem>_<n>.
func (g *Game) Seats(stem string, configuration json.RawMessage) ([]arcade.Seat, error) {
	if err := checkValue(configuration, maxConfigurationBytes); err != nil {
		return nil, refuse.Field("configuration", "is too large or too deep: it may have 32 KiB and 32 levels")
	}
	seating, err := g.rules().seating(configuration)
	return seating.Expand(stem), err
}

// Setup is [Game.Seats] as the setup of a round. A nil configuration is the default one.
func (g *Game) Setup(matchID, stem, seed string, configuration json.RawMessage) (Setup, error) {
	if configuration == nil {
		configuration = json.RawMessage("{}")
	}
	seats, err := g.Seats(stem, configuration)
	return Setup{matchID, seed, configuration, Roster(seats)}, err
}

// Roster returns seats as the rules know them.
func Roster(seats []arcade.Seat) []arcade.RosterSeat {
	return lo.Map(seats, func(seat arcade.Seat, _ int) arcade.RosterSeat {
		return arcade.RosterSeat{SeatID: seat.ID, Role: seat.Role, Team: seat.Team}
	})
}

// RulesFault returns what a game did wrong, if err is its doing and not the platform's.
func RulesFault(err error) (message string, ok bool) {
	failure, ok := errors.AsType[*sandbox.Error](err)
	if !ok || sandbox.Busy(err) {
		return "", false
	}
	return failure.Message, true
}

// IsMistake reports whether rules threw or answered nonsense, which costs little
// to try again, as running out of work, memory or time does not.
func IsMistake(err error) bool {
	failure, ok := errors.AsType[*sandbox.Error](err)
	return ok && (failure.Code == "RULES_FAILED" || failure.Code == "BAD_RESULT")
}

func badResult(message string) error {
	return sandbox.BadResult("step", message)
}

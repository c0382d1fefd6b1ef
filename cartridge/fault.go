package cartridge

import (
	"errors"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Fault is a cartridge's word that it did not play a seat's action as written.
type Fault struct {
	// Match and Seat are those of the [Action].
	Match, Seat int
	// Message is for the seat's owner. It is the cartridge's text, of any length.
	Message string
	// Strike is true if the game's rules punish the fault.
	Strike bool
}

// readFaults returns a list that is not nil, even if it is empty.
func readFaults(c *rawjson.Cursor) []Fault {
	faults := []Fault{}
	for range c.Array() {
		fault := Fault{Match: -1, Seat: -1}
		for key := range c.Object() {
			switch string(key) {
			case "m":
				fault.Match = c.Int()
			case "seat":
				fault.Seat = c.Int()
			case "message":
				fault.Message = c.Text()
			case "strike":
				fault.Strike = c.Bool()
			}
		}
		faults = append(faults, fault)
	}
	return faults
}

// overrun is a timeout that the call's own work explains, and not a busy machine.
type overrun struct{ error }

func (o overrun) Unwrap() error { return o.error }

// markOverrun takes a call to have overrun if it burnt the fuel of a tenth of its time.
func markOverrun(err error, usage sandbox.Usage, limits config.Limits) error {
	failure, ok := errors.AsType[*sandbox.Error](err)
	if ok && failure.TimedOut() && usage.Fuel > int64(max(limits.MaxTimeoutMS, 5000))*terms.FuelPerMS/10 {
		return overrun{err}
	}
	return err
}

// Provokable reports whether what was in a call's input can be the cause of its
// failure. That is not so if the machine was busy or the caller gave up. Nor is
// it for the ceilings that several matches of a wave share.
func (w Wave) Provokable(err error) bool {
	failure, ok := errors.AsType[*sandbox.Error](err)
	switch {
	case !ok, sandbox.Busy(err):
		return false
	case failure.TimedOut():
		return w.matches() == 1 && errors.As(err, new(overrun))
	case failure.OverCeiling():
		return w.matches() == 1
	default:
		return true
	}
}

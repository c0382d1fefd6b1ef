package sandbox

import (
	"bytes"
	"time"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
)

// console holds a program's three streams.
type console struct {
	input, output []byte
	log           log
	maxOutput     int
	overflowed    bool
	thrown        *terms.Strike // the program has given up this turn
	parting       bool          // the program runs only to say where it is
}

// overrunNote starts the write in which an interpreter says where a script ran out of fuel.
const overrunNote = "ran out of fuel"

func (c *console) writeLog(data []byte) {
	if bytes.HasPrefix(data, []byte(overrunNote)) {
		c.log.write(data)
		c.log.keepLatest()
	} else if !c.parting {
		c.log.write(data)
	}
}

// forget drops what the program has said in a turn.
func (c *console) forget() { c.output, c.overflowed, c.thrown = nil, false, nil }

// world is a process as its program sees it.
type world struct{ *Process }

const fuelPerNanosecond = terms.FuelPerMS / 1_000_000

func (w world) Input(n int) ([]byte, error) {
	for len(w.input) == 0 {
		if err := w.pause(errWaiting); err != nil {
			return nil, err
		}
	}
	taken := w.input[:min(n, len(w.input))]
	w.input = w.input[len(taken):]
	return taken, nil
}

func (w world) Output(stream int, data []byte) {
	if stream == wasi.Stderr {
		w.writeLog(data)
		return
	}
	room := w.maxOutput - len(w.output)
	w.overflowed = w.overflowed || len(data) > room
	w.output = append(w.output, data[:min(len(data), room)]...)
}

func (w world) Elapsed() time.Duration {
	return time.Duration((w.spent + w.guest.Used()) / fuelPerNanosecond)
}

func (w world) Sleep(d time.Duration) error {
	const longest = 365 * 24 * time.Hour // keeps the charge from overflowing
	return w.guest.Charge(int64(min(d, longest)) * fuelPerNanosecond)
}

func (w world) FuelLeft() int64 {
	if w.behind {
		return 0
	}
	return max(0, w.budget-w.guest.Used())
}

func (w world) BankLeft() int64 { return min(w.bank, w.FuelLeft()) }

func (w world) Throw(message []byte) {
	const most = 4*maxMessageRunes + 1 // enough bytes for oneLine to see that it is too long
	w.log.keepLatest()
	w.thrown = strike("exception", "%s", oneLine(string(message[:min(len(message), most)])))
}

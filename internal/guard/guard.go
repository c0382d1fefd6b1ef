// Package guard watches the processor time of a seat.
//
// Fuel and work stand in for time, but some instructions take a hundred times
// what they are charged. A Guard stops a seat that takes more than ten times
// what its allowance stands for. It reads the clock of the thread that does the
// work, so neither a busy machine nor a stopped process counts against a seat.
package guard

import (
	"context"
	"runtime"
	"time"
)

const (
	// Factor is how many times its allowance a turn may take.
	Factor = 10
	// leastAllowance keeps a limit above the noise of any system's clock.
	leastAllowance = 5 * time.Millisecond

	// The reserve pays for what happens once in a match, such as planning a
	// graph and touching each page of memory for the first time.
	baseReserve   = time.Second
	reservePerMiB = 8 * time.Millisecond
)

// A Ruling stops a seat that takes far more of the machine than it was charged
// for. It depends on the machine, so whoever acts on one must record it.
type Ruling string

func (r Ruling) Error() string { return string(r) }

const (
	// TooSlow is the ruling of a [Guard].
	TooSlow Ruling = "too slow: it took more than ten times the processor time that its allowance stands for"
	// TooDeep is the same ruling on a program's stack.
	TooDeep Ruling = "too deep: its calls took more than ten times the stack that it is allowed"
)

// Limit is the processor time that a turn may take at the reference speed,
// before it draws on the reserve.
func Limit(allowance time.Duration) time.Duration {
	return Scale(max(allowance, leastAllowance), Factor)
}

// Reserve is the processor time by which all the turns of a seat that may hold
// that much memory can together pass their limits, at the reference speed.
func Reserve(memoryBytes int64) time.Duration {
	return baseReserve + Scale(reservePerMiB, float64(memoryBytes>>20))
}

// Scale multiplies a time, and stops at 30 years so that a few can be added.
func Scale(d time.Duration, by float64) time.Duration {
	const longest = 1e18
	return time.Duration(min(float64(d)*by, longest))
}

// A Guard watches one seat through one match. Time that a turn does not use is
// not saved, and the reserve is never refilled. It is not safe for concurrent
// use. A nil Guard allows everything.
type Guard struct {
	slowness func() float64
	// reserve and limit are at the reference speed.
	reserve, limit time.Duration
	// drawn is what earlier turns took from the reserve, and earlier their whole time.
	drawn, earlier, turn time.Duration

	// The clocks when the work last started.
	wall   time.Time
	thread time.Duration

	ctx  context.Context // of Run
	work int             // done since the last look
}

// New returns the guard of a seat that may hold that much memory. slowness,
// such as [Slowness], stretches every limit. It is called only
// once a turn has passed its limit at the reference speed.
func New(memoryBytes int64, slowness func() float64) *Guard {
	return &Guard{slowness: slowness, reserve: Reserve(memoryBytes)}
}

// Bank adds to the reserve what a bank of fuel stands for. Like the bank, it is spent once.
func (g *Guard) Bank(allowance time.Duration) { g.reserve += Scale(allowance, Factor) }

// Allow begins a turn whose fuel or work stands for that much time.
func (g *Guard) Allow(allowance time.Duration) {
	if g == nil {
		return
	}
	g.drawn += g.excess(g.turn)
	g.earlier += g.turn
	g.limit, g.turn = Limit(allowance), 0
}

// Start counts the calling goroutine's time toward the turn, until it calls Stop.
func (g *Guard) Start() {
	if g == nil {
		return
	}
	runtime.LockOSThread()
	g.wall, g.thread = time.Now(), threadTime()
}

// Stop ends what Start began, and returns [TooSlow] if the turn has taken too long.
func (g *Guard) Stop() error {
	if g == nil {
		return nil
	}
	g.turn += threadTime() - g.thread
	runtime.UnlockOSThread()
	return g.judge(g.turn)
}

// Check returns [TooSlow] if the turn has taken too long. Call it between Start
// and Stop, on the same goroutine.
func (g *Guard) Check() error {
	// The wall clock is far cheaper to read, and never behind the thread's.
	if g == nil || g.turn+time.Since(g.wall) <= g.limit {
		return nil
	}
	return g.judge(g.turn + threadTime() - g.thread)
}

// Spent is the processor time of all turns, up to the last Stop.
func (g *Guard) Spent() time.Duration { return g.earlier + g.turn }

func (g *Guard) judge(turn time.Duration) error {
	if excess := g.excess(turn); excess > 0 && g.drawn+excess > Scale(g.reserve, g.slowness()) {
		return TooSlow
	}
	return nil
}

// excess is how far a turn's time is past its limit.
func (g *Guard) excess(turn time.Duration) time.Duration {
	if turn <= g.limit {
		return 0
	}
	return max(0, turn-Scale(g.limit, g.slowness()))
}

// Patience is how many times the usual limits a seat gets when a match is played
// again. What passed on one machine must pass on another, whose memory or
// subnormal numbers may be much slower.
const Patience = 10

// Code refuses an entry that took too much processor time at admission. Unlike
// the rest of a report, it depends on the machine.
const Code = "RULED_TOO_SLOW"

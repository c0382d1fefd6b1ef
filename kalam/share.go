package kalam

import "github.com/rung-ladder/rung/cartridge"

// The bytes of a match's deltas are divided so that no play can pass their cap.
// A quarter is a pool, and nobody pays until it is used up: an honest match
// seldom gets that far. A quarter is spread over the turns, and is free too. The
// other half is the seats' shares. A seat pays from its share for what its action
// adds to a turn's delta beyond its part of the free bytes.
const (
	// maxDeltaBytes keeps a replay, with its board, within the default ceiling on a
	// request to decode it.
	maxDeltaBytes = 30 << 20

	spreadBytes = maxDeltaBytes / 4
	sharedBytes = maxDeltaBytes / 2
	// poolBytes leaves room for the delta that overfills it, which is at most the
	// default ceiling on an answer.
	poolBytes = maxDeltaBytes/4 - 1<<20
)

func (m *record) pastPool() bool { return m.deltaBytes > poolBytes }

// share is what each seat may pay in all.
func (m *record) share() int { return sharedBytes / len(m.seats) }

// freeBytes is the size of a delta for which nobody pays.
func (r *Referee) freeBytes() int { return spreadBytes/max(r.terms.MaxTurns, 1) - len(",") }

// price returns what a seat pays for adding that much to a delta, and whether
// its share covers it. One part of the free bytes is the cartridge's own.
func (r *Referee) price(action cartridge.Action, added int) (bytes int, fits bool) {
	m := &r.records[action.Match]
	bytes = max(added-r.freeBytes()/(len(m.seats)+1), 0)
	return bytes, m.seats[action.Seat].bytes+bytes <= m.share()
}

// Package budget shares a process's memory and processors among those who ask for them.
package budget

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// minBytes leaves live tables room for one bot.
	minBytes = 256 << 20
	// firstStand is how long a request that does not fit first holds up those behind it.
	firstStand = 10 * time.Second
	// smallBurstBytes covers an ordinary model's turn. Such bursts have a queue of
	// their own, or each would wait for a whole turn of a model that is large and slow.
	smallBurstBytes = 192 << 20
)

// use is what memory is reserved for.
type use int

const (
	forWork use = iota
	forBurst
	forSmallBurst
	forSeat
	uses
)

// Memory is one process's budget for the code that its users send. It allocates
// nothing: a caller reserves the most that it could use. Goroutines may share it.
//
// Nobody waits for ever. Seats, which may be held for hours, get half of the
// budget at most, and one piece of work, one large burst and one small one may
// always run. So the budget is passed only by those three, and by what is resident.
//
// With a nil Memory, work and bursts never wait and nothing is counted.
type Memory struct {
	*pool
	// onWait, if set, is told of each wait: see [Memory.OnWait].
	onWait func() (end func())
}

// A pool is what all views of one budget share.
type pool struct {
	total int64

	mu       sync.Mutex
	held     [uses]int64
	waiting  [uses][]*request
	accounts map[string]int64 // the bytes of their seats
	// residents counts the holders of each thing that stays loaded, and resident is their bytes.
	residents map[string]int
	resident  int64
}

type request struct {
	bytes   int64
	granted chan struct{}
	// yields lets later requests pass if they fit and this one does not.
	yields bool
}

// NewMemory returns a budget of so many bytes. For 0 it is half of the machine's
// memory, or of its control group's limit: Go lets a heap double before it collects.
func NewMemory(bytes int64) (*Memory, error) {
	if bytes == 0 {
		most, err := memlimit.FromSystem()
		if err != nil {
			return nil, fmt.Errorf("this machine does not say how much memory it has, so set memory_bytes: %w", err)
		}
		if limit, err := memlimit.FromCgroup(); err == nil { // It fails where there is no limit.
			most = min(most, limit)
		}
		bytes = max(minBytes, int64(most/2))
	}
	if bytes < minBytes {
		return nil, fmt.Errorf("memory_bytes is %d; it must be at least %d (256 MiB)", bytes, minBytes)
	}
	return &Memory{pool: &pool{total: bytes, accounts: map[string]int64{}, residents: map[string]int{}}}, nil
}

// Total is the size of the budget.
func (m *Memory) Total() int64 { return m.total }

// Reserved counts the bytes that are spoken for, and the requests that wait for more.
func (m *Memory) Reserved() (bytes int64, waiting int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for u := range uses {
		bytes, waiting = bytes+m.held[u], waiting+len(m.waiting[u])
	}
	return bytes + m.resident, waiting
}

// Work reserves memory for a match or a check. Callers wait in the order of their
// arrival, and work that is larger than the budget runs once no other does. The
// error is the context's. A caller must not hold work while it asks for more.
func (m *Memory) Work(ctx context.Context, bytes int64) (release func(), err error) {
	return m.reserve(ctx, forWork, bytes)
}

// Burst reserves memory for one bounded step, such as a model's turn. Its caller
// may hold work or a seat, but no other burst. The error is the context's.
func (m *Memory) Burst(ctx context.Context, bytes int64) (release func(), err error) {
	if bytes <= smallBurstBytes {
		return m.reserve(ctx, forSmallBurst, bytes)
	}
	return m.reserve(ctx, forBurst, bytes)
}

// Resident counts what is loaded already and stays, such as a runtime. It does not wait.
// A key is counted once, however many hold it, and must always come with the same bytes.
func (m *Memory) Resident(key string, bytes int64) (release func()) {
	if m == nil {
		return func() {}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.residents[key]++; m.residents[key] == 1 {
		m.resident += bytes
	}
	return sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.residents[key]--; m.residents[key] == 0 {
			delete(m.residents, key)
			m.resident -= bytes
			m.grant()
		}
	})
}

// OnWait returns a view of the same budget, through which a reservation that must wait
// calls begin first, and end afterwards, on its own goroutine. Neither may block.
func (m *Memory) OnWait(begin func() (end func())) *Memory { return &Memory{m.pool, begin} }

// A Shortage is why a seat was refused.
type Shortage struct {
	// Wanted is what the seat needs, and Left what its account could have had.
	Wanted, Left int64
	// OverShare is set if there is room, but only for other accounts.
	OverShare bool
}

func (s *Shortage) Error() string {
	whose := "this server's memory for bots"
	if s.OverShare {
		whose = "your share of " + whose
	}
	return fmt.Sprintf("it needs %d MiB, and %d MiB are left of %s", (s.Wanted+1<<20-1)>>20, s.Left>>20, whose)
}

// Seat reserves memory for a bot at a live table, or fails with a [*Shortage].
// Beyond its first seat, an account gets half of what the others have left.
// If only work is in the way, it waits ahead of all new work until ctx ends.
func (m *Memory) Seat(ctx context.Context, account string, bytes int64) (release func(), err error) {
	if err := m.addSeat(account, bytes); err != nil {
		return nil, err
	}
	release = sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.accounts[account] -= bytes; m.accounts[account] == 0 {
			delete(m.accounts, account)
		}
		m.free(forSeat, bytes)
	})
	// The seat is counted already, so it asks for nothing more.
	if _, err := m.reserve(ctx, forSeat, 0); err != nil {
		release()
		return nil, &Shortage{Wanted: bytes}
	}
	return release, nil
}

func (m *Memory) addSeat(account string, bytes int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	own, left := m.accounts[account], m.total/2-m.held[forSeat]
	if bytes > left {
		return &Shortage{Wanted: bytes, Left: left}
	}
	if share := (left + own) / 2; own > 0 && own+bytes > share {
		return &Shortage{Wanted: bytes, Left: max(0, share-own), OverShare: true}
	}
	m.accounts[account] += bytes
	m.held[forSeat] += bytes
	return nil
}

func (m *Memory) reserve(ctx context.Context, u use, bytes int64) (release func(), err error) {
	if m == nil {
		return func() {}, nil
	}
	r := &request{bytes: bytes, granted: make(chan struct{})}
	m.mu.Lock()
	m.waiting[u] = append(m.waiting[u], r)
	m.grant()
	m.mu.Unlock()
	select {
	case <-r.granted:
	default:
		if m.await(ctx, r); m.withdraw(u, r) {
			return nil, ctx.Err()
		}
	}
	return sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.free(u, bytes)
	}), nil
}

// await returns once the request is granted or ctx has ended. A large request
// holds up the queue for only a quarter of the time, or one slow match would stop
// all others through it. Each stand is twice the last, so one outlasts any match.
func (m *Memory) await(ctx context.Context, r *request) {
	if m.onWait != nil {
		defer m.onWait()()
	}
	for stand := firstStand; ; stand *= 2 {
		for _, span := range [...]time.Duration{stand, 3 * stand} {
			select {
			case <-r.granted:
				return
			case <-ctx.Done():
				return
			case <-time.After(span):
			}
			m.mu.Lock()
			r.yields = !r.yields
			m.grant()
			m.mu.Unlock()
		}
	}
}

// withdraw reports false if the request has been granted.
func (m *Memory) withdraw(u use, r *request) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.Index(m.waiting[u], r)
	if i >= 0 {
		m.waiting[u] = slices.Delete(m.waiting[u], i, i+1)
		m.grant()
	}
	return i >= 0
}

func (m *Memory) free(u use, bytes int64) {
	m.held[u] -= bytes
	m.grant()
}

// grant serves what has started before what has not.
func (m *Memory) grant() {
	for _, u := range [...]use{forSmallBurst, forBurst, forSeat, forWork} {
		blocked := false
		m.waiting[u] = slices.DeleteFunc(m.waiting[u], func(r *request) bool {
			if blocked || !m.admits(u, r.bytes) {
				blocked = blocked || !r.yields
				return false
			}
			m.held[u] += r.bytes
			close(r.granted)
			return true
		})
	}
}

func (m *Memory) admits(u use, bytes int64) bool {
	lasting := m.held[forWork] + m.held[forSeat]
	if u == forSeat {
		return lasting <= m.total
	}
	return m.held[u] == 0 || m.resident+lasting+m.held[forBurst]+m.held[forSmallBurst]+bytes <= m.total
}

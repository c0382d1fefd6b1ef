package store

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/rivertype"
)

// A Clock tells the database's time without asking it. Deadlines, leases and
// jobs all go by that time, whatever this machine's own clock says. The zero
// Clock tells the machine's time until its first [Clock.Sync].
type Clock struct {
	ahead atomic.Int64 // of this machine, in nanoseconds
}

// Now returns the database's time.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

// Sync asks the database for the time. It moves the clock only as far as the
// answer proves it wrong, so a slow answer does not unsettle it.
func (c *Clock) Sync(ctx context.Context, pool *pgxpool.Pool) error {
	var theirs time.Time
	asked := time.Now()
	if err := pool.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&theirs); err != nil {
		return err
	}
	least, most := time.Until(theirs), theirs.Sub(asked)
	c.ahead.Store(min(max(c.ahead.Load(), int64(least)), int64(most)))
	return nil
}

// ForRiver returns the clock for River, which would date jobs by this machine's clock and run
// them by the database's. A client that inserts jobs dates them early, by more than the clock
// can be wrong, so that none is announced before it is due.
func (c *Clock) ForRiver(early time.Duration) rivertype.TimeGenerator { return riverClock{c, early} }

type riverClock struct {
	*Clock
	early time.Duration
}

func (c riverClock) NowOrNil() *time.Time { return new(c.Now().Add(-c.early)) }

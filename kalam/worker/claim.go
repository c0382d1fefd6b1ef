package worker

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/internal/shelf"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/workerdb"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// elsewhere is a claim's answer when the work waits for another worker.
const elsewhere = `"elsewhere"`

var (
	errClaimLost   = errors.New("the claim is lost")
	errUnavailable = errors.New("an entry could not be loaded")
)

// A claim is this worker's hold on one match or check. Every write names its
// token, so one made after the lease has passed to another changes nothing.
type claim struct {
	*Worker
	id, token uuid.UUID
}

func (w *Worker) newClaim(id uuid.UUID) claim { return claim{w, id, uuid.New()} }

func (w *Worker) lease() time.Duration { return time.Duration(w.config.LeaseSeconds) * time.Second }

func (w *Worker) leaseMS() int { return int(w.lease().Milliseconds()) }

// work takes the database's answer to a claim and, if it was granted, runs do on
// its input under the lease. If do fails, the work is handed back.
func (c claim) work(ctx context.Context, input string, do func(context.Context, []byte) error) error {
	switch input {
	case "":
		return nil
	case elsewhere:
		// A fixed pause would end in step with this worker's polls, so that it took the job again ahead of the others.
		return river.JobSnooze(pollEvery + rand.N(pollEvery))
	}
	held, lose := context.WithCancelCause(ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		c.renew(held, lose)
	}()
	err := guarded(func() error { return do(held, []byte(input)) })
	lose(nil)
	<-renewing

	switch {
	case err == nil:
		return nil
	case errors.Is(err, errClaimLost), errors.Is(context.Cause(held), errClaimLost):
		c.log.Warn("a claim was lost, so its work is dropped", "id", c.id)
		return nil
	case errors.Is(ctx.Err(), context.Canceled), errors.As(err, new(*shelf.Quarantine)):
		return c.release(ctx, "", nil)
	}
	return c.release(ctx, faultOf(err), err)
}

func guarded(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return do()
}

func faultOf(err error) string {
	if errors.Is(err, errUnavailable) {
		return store.FaultUnavailable
	}
	failure, ok := errors.AsType[*sandbox.Error](err)
	if ok && !failure.Retryable() && failure.Category != sandbox.Permit && failure.Category != sandbox.Instances {
		return store.FaultCartridge
	}
	return store.FaultPlatform
}

// renew extends the lease until ctx ends. Only the database's word loses the claim.
func (c claim) renew(ctx context.Context, lose context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(c.lease() / 4):
		}
		held, err := c.db.Renew(ctx, workerdb.RenewParams{ID: c.id, Token: c.token, LeaseMS: c.leaseMS()})
		if err == nil && !held {
			lose(errClaimLost)
		}
	}
}

func (c claim) release(ctx context.Context, fault string, cause error) error {
	params := workerdb.ReleaseParams{ID: c.id, Token: c.token, Fault: fault, Final: fault == store.FaultCartridge}
	if cause != nil {
		c.log.Warn("work is handed back", "id", c.id, "fault", fault, "cause", cause)
		c.metrics.faults.WithLabelValues(fault).Inc()
		line, _, _ := strings.Cut(cause.Error(), "\n")
		params.Detail = store.Text(line)
	}
	return c.write(ctx, func(ctx context.Context) (bool, error) { return true, c.db.Release(ctx, params) })
}

// write makes a fenced write, even while the worker stops, and makes it again for
// up to a lease while the database is away. Repeating one is harmless.
func (c claim) write(ctx context.Context, send func(context.Context) (held bool, err error)) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.lease())
	defer cancel()
	for {
		held, err := send(ctx)
		refused, answered := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil && !held:
			return errClaimLost
		case err == nil, ctx.Err() != nil, answered && refused.SeverityUnlocalized == "ERROR":
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const (
	// elsewhere is a claim's answer when the work waits for another worker.
	elsewhere = `"elsewhere"`
	// lacks begins its answer when the work needs runtimes that this worker has not got ready.
	lacks = `{"lacks"`
)

var (
	errClaimLost   = errors.New("the claim is lost")
	errUnavailable = errors.New("an entry could not be loaded")
	errOverdue     = errors.New("it has run for longer than its terms allow")
)

// A claim is this worker's hold on one match or check. Every write names its
// token, so one made after the lease has passed to another changes nothing.
type claim struct {
	*Worker
	id, token uuid.UUID
	// memory is the worker's budget, on which this claim waits by [claim.standBy].
	memory *budget.Memory
	// shift ends when the worker hands its work back.
	shift *shift
	// allowed is how long the work may take, not counting waits for a core or for memory.
	allowed atomic.Int64
	// crowded is set while it waits for memory.
	crowded atomic.Bool
	meter   meter
	// share is set for work that takes a match's slot.
	share *share
}

func (w *Worker) newClaim(id uuid.UUID) *claim {
	c := &claim{Worker: w, id: id, token: uuid.New(), shift: w.shift}
	c.memory = w.memory.OnWait(c.standBy)
	c.allowed.Store(int64(baseTimeout))
	return c
}

// ask is what the database needs to grant the claim.
func (c *claim) ask() db.ClaimMatchParams {
	return db.ClaimMatchParams{ID: c.id, Worker: c.Worker.id, Token: c.token, LeaseMS: c.leaseMS(), Ready: c.readyRuntimes()}
}

// allow adds the time that legal work can take, with room for a busy machine.
func (c *claim) allow(processor time.Duration) {
	const crowding = 4
	c.allowed.Add(int64(crowding * min(processor, math.MaxInt64/(2*crowding))))
}

func (w *Worker) lease() time.Duration { return time.Duration(w.config.LeaseSeconds) * time.Second }

func (w *Worker) leaseMS() int { return int(w.lease().Milliseconds()) }

// work takes the database's answer to a claim and, if it was granted, runs do on
// its input under the lease. It returns when the job's slot in its queue is free.
func work[Task any](c *claim, queue, input string, do func(context.Context, Task) error) error {
	switch {
	case input == "":
		return nil
	case strings.HasPrefix(input, lacks):
		return c.awaitRuntimes(input)
	case input == elsewhere:
		// A fixed pause would end in step with this worker's polls, so that it took the job again ahead of the others.
		return river.JobSnooze(pollEvery + rand.N(pollEvery))
	}
	run := func(ctx context.Context) error {
		var task Task
		if err := json.Unmarshal([]byte(input), &task); err != nil {
			return err
		}
		return do(ctx, task)
	}
	if queue == store.QueueMatches {
		c.holdInSlot(run)
	} else {
		c.hold(run)
	}
	return nil
}

// holdInSlot is hold, but returns early if the match is long and finds a place
// aside. The row is the record, so it plays on without its job.
func (c *claim) holdInSlot(do func(context.Context) error) {
	c.share = c.cores.join()
	done := make(chan struct{})
	c.shift.work.Go(func() {
		defer close(done)
		c.hold(do)
	})
	select {
	case <-done:
		c.share.leave()
		return
	case <-time.After(longAfter):
	}
	c.share.lengthen()
	c.charge(c.shift.ctx)
	select {
	case <-done:
		c.share.leave()
	case c.cores.aside <- struct{}{}:
		c.shift.work.Go(func() {
			<-done
			c.share.leave()
			<-c.cores.aside
		})
	}
}

// hold runs do under the lease, and hands the work back if it fails.
func (c *claim) hold(do func(context.Context) error) {
	held, lose := context.WithCancelCause(c.shift.ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		c.renew(held, lose)
	}()
	err := guarded(func() error { return do(held) })
	lose(nil)
	<-renewing

	switch cause := context.Cause(held); {
	case err == nil:
	case errors.Is(err, errClaimLost), errors.Is(cause, errClaimLost):
		c.log.Warn("a claim was lost, so its work is dropped", "id", c.id)
	case errors.Is(cause, errOverdue):
		c.release(store.FaultPlatform, cause)
	case c.shift.ctx.Err() != nil, store.Away(err), errors.As(err, new(*store.Quarantine)):
		c.release("", nil)
	default:
		c.release(faultOf(err), err)
	}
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
	if ok && !failure.TimedOut() && !sandbox.Busy(err) {
		return store.FaultCartridge
	}
	return store.FaultPlatform
}

// renew extends the lease until ctx ends. Only the database's word loses the
// claim. Time is counted in renewals, so a machine that sleeps uses none up.
func (c *claim) renew(ctx context.Context, lose context.CancelCauseFunc) {
	period := c.lease() / 4
	for worked := time.Duration(0); worked <= time.Duration(c.allowed.Load()); {
		if !wait.Sleep(ctx, period) {
			return
		}
		if !c.crowded.Load() && (c.share == nil || !c.share.waits.Load()) {
			worked += period
		}
		try, cancel := context.WithTimeout(ctx, c.lease())
		held, err := c.db.RenewClaim(try, c.id, c.token, c.leaseMS())
		if cancel(); err == nil && !held {
			lose(errClaimLost)
		}
		c.charge(ctx)
	}
	lose(errOverdue)
}

// charge tells the ladder of the time that seats have taken since it was last told.
func (c *claim) charge(ctx context.Context) {
	total, fresh, due := c.meter.bill()
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, c.lease()/4)
	defer cancel()
	// A charge that is lost only lets an owner play a little sooner.
	_ = c.db.ChargeTime(ctx, c.id, c.token, total, fresh)
}

func (c *claim) release(fault string, cause error) {
	params := db.ReleaseClaimParams{ID: c.id, Token: c.token, Fault: fault, Final: fault == store.FaultCartridge}
	if cause != nil {
		c.log.Warn("work is handed back", "id", c.id, "fault", fault, "cause", cause)
		c.faults.WithLabelValues(fault).Inc()
		line, _, _ := strings.Cut(cause.Error(), "\n")
		params.Detail = store.Text(line)
	}
	if err := c.write(func(ctx context.Context) (bool, error) { return true, c.db.ReleaseClaim(ctx, params) }); err != nil {
		c.log.Warn("work could not be handed back, so its lease will lapse", "id", c.id, "error", err)
	}
}

// write makes a fenced write, and makes it again for as long as the database is
// away, since repeating one is harmless. Once the shift has ended it tries for one more lease.
func (c *claim) write(send func(context.Context) (held bool, err error)) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(c.shift.ctx))
	defer cancel()
	defer context.AfterFunc(c.shift.ctx, func() { time.AfterFunc(c.lease(), cancel) })()
	for {
		held, err := send(ctx)
		switch {
		case err == nil && !held:
			return errClaimLost
		case !store.Away(err), ctx.Err() != nil:
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

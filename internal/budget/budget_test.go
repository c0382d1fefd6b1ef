package budget

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const mib = 1 << 20

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ask starts a reservation. The channel gives its release once it is granted.
func ask(reserve func() (func(), error)) chan func() {
	granted := make(chan func(), 1)
	go func() {
		if release, err := reserve(); err == nil {
			granted <- release
		}
	}()
	synctest.Wait()
	return granted
}

func settled(granted chan func()) bool {
	synctest.Wait()
	return len(granted) > 0
}

func TestTheDefaultBudgetFollowsTheMachine(t *testing.T) {
	if total := must(NewMemory(0)).Total(); total < minBytes || total > 1<<44 {
		t.Errorf("the default is %d bytes", total)
	}
	for _, bytes := range []int64{-1, 2048} {
		if _, err := NewMemory(bytes); err == nil {
			t.Errorf("a budget of %d bytes was taken", bytes)
		}
	}
}

func TestWorkWaitsInOrderAndTheOversizedRunsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ctx := must(NewMemory(1000*mib)), t.Context()
		work := func(n int64) chan func() { return ask(func() (func(), error) { return m.Work(ctx, n*mib) }) }
		defer must(m.Seat(ctx, "ann", 400*mib))()
		first, huge, small := work(500), work(5000), work(1)
		if !settled(first) || settled(huge) || settled(small) {
			t.Fatal("work passed the budget, or the queue")
		}
		(<-first)()
		if !settled(huge) || settled(small) {
			t.Fatal("work larger than the budget does not run alone")
		}
		burst := ask(func() (func(), error) { return m.Burst(ctx, 600*mib) })
		second := ask(func() (func(), error) { return m.Burst(ctx, 600*mib) })
		if !settled(burst) || settled(second) {
			t.Fatal("past the budget, bursts do not go one at a time")
		}
		(<-burst)()
		(<-second)()
		(<-huge)()
		(<-small)()
	})
}

func TestALargeBurstStopsNoSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ctx := must(NewMemory(1000*mib)), t.Context()
		burst := func(n int64) chan func() { return ask(func() (func(), error) { return m.Burst(ctx, n*mib) }) }
		defer must(m.Work(ctx, 400*mib))()
		large, nextLarge, small, nextSmall := burst(745), burst(745), burst(150), burst(150)
		if !settled(large) || settled(nextLarge) || !settled(small) || settled(nextSmall) {
			t.Fatal("past the budget, there is not just one burst of each size")
		}
		if (<-small)(); !settled(nextSmall) {
			t.Fatal("a small burst waits for a large one")
		}
		(<-large)()
		(<-nextLarge)()
		(<-nextSmall)()
	})
}

func TestLargeWorkBehindASlowMatchNeitherStopsTheRestNorStarves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ctx := must(NewMemory(1000*mib)), t.Context()
		time.AfterFunc(time.Hour, must(m.Work(ctx, 100*mib)))
		huge := ask(func() (func(), error) { return m.Work(ctx, 5000*mib) })
		began, played := time.Now(), 0
		for ; time.Since(began) < 24*time.Hour; played++ {
			small := ask(func() (func(), error) { return m.Work(ctx, 100*mib) })
			select {
			case release := <-small:
				time.AfterFunc(2*time.Second, release) // Each overlaps the next.
				time.Sleep(time.Second)
			case release := <-huge:
				if release(); played < 1800 {
					t.Errorf("only %d small matches were played beside the slow one", played)
				}
				(<-small)()
				return
			}
		}
		t.Error("the large one never ran")
	})
}

func TestAnAccountGetsAShareOfTheSeats(t *testing.T) {
	m := must(NewMemory(1600 * mib))
	for _, want := range []struct {
		account   string
		seats     int
		overShare bool
	}{{"ann", 4, true}, {"bob", 2, true}, {"cy", 1, true}, {"di", 1, false}, {"ed", 0, false}} {
		seats, err := -1, error(nil)
		for ; err == nil; seats++ {
			_, err = m.Seat(t.Context(), want.account, 100*mib)
		}
		if short, _ := errors.AsType[*Shortage](err); seats != want.seats || short.OverShare != want.overShare {
			t.Errorf("%s got %d seats and then %q", want.account, seats, err)
		}
	}
}

func TestASeatWaitsAheadOfNewWorkAndThenIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ctx := must(NewMemory(1000*mib)), t.Context()
		defer must(m.Work(ctx, 500*mib))()
		running := must(m.Work(ctx, 500*mib))
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if _, err := m.Seat(brief, "ann", 100*mib); !errors.As(err, new(*Shortage)) {
			t.Fatalf("with no room: %v", err)
		}
		next := ask(func() (func(), error) { return m.Work(ctx, 500*mib) })
		seat := ask(func() (func(), error) { return m.Seat(ctx, "ann", 100*mib) })
		if running(); !settled(seat) || settled(next) {
			t.Fatal("new work went ahead of a seat")
		}
		(<-seat)()
		(<-next)()
	})
}

// A deadlock would stop every goroutine of the bubble, which fails the test.
func TestNoMixOfRequestsDeadlocksOrLeaks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := must(NewMemory(1000 * mib))
		var callers sync.WaitGroup
		for caller := range uint64(16) {
			random := rand.New(rand.NewPCG(caller, 1))
			pause := func() time.Duration { return time.Duration(random.IntN(1000)) * time.Millisecond }
			callers.Go(func() {
				for range 100 {
					ctx, cancel := context.WithTimeout(t.Context(), 20*pause())
					reserve := m.Work
					if caller%4 == 0 {
						reserve = func(ctx context.Context, n int64) (func(), error) { return m.Seat(ctx, "ann", n/8) }
					}
					release, err := reserve(ctx, 1+random.Int64N(1500*mib))
					if cancel(); err == nil {
						done := must(m.Burst(t.Context(), 1+random.Int64N(1500*mib)))
						time.Sleep(pause())
						done()
						release()
					}
				}
			})
		}
		callers.Wait()
		if bytes, waiting := m.Reserved(); bytes != 0 || waiting != 0 || len(m.accounts) != 0 {
			t.Errorf("%d bytes, %d requests and %d accounts are left", bytes, waiting, len(m.accounts))
		}
	})
}

func TestAnAccountsExcessWaitsBehindNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGate(2, 1)
		enter := func(account string) chan func() {
			return ask(func() (func(), error) { return g.Enter(t.Context(), account) })
		}
		ann, annAgain, bob, cy := enter("ann"), enter("ann"), enter("bob"), enter("cy")
		if !settled(ann) || settled(annAgain) || !settled(bob) || settled(cy) {
			t.Fatal("the gate let in the wrong callers")
		}
		if (<-ann)(); !settled(cy) || settled(annAgain) {
			t.Fatal("an account's second caller went ahead of another's first")
		}
		(<-bob)()
		(<-cy)()
		(<-annAgain)()
	})
}

func TestWhatIsResidentIsCountedOnceAndLeavesLessForWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := must(NewMemory(1000 * mib))
		first, second := m.Resident("python", 300*mib), m.Resident("python", 300*mib)
		if held, _ := m.Reserved(); held != 300*mib {
			t.Errorf("%d MiB are reserved", held/mib)
		}
		defer must(m.Work(t.Context(), 400*mib))()
		more := ask(func() (func(), error) { return m.Work(t.Context(), 400*mib) })
		if first(); settled(more) {
			t.Error("work took the room of a runtime that is still held")
		}
		if second(); !settled(more) {
			t.Error("work still waits")
		}
	})
}

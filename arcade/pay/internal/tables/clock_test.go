package tables

import (
	"math/rand/v2"
	"testing"
	"time"
)

// However the seats use their time, they cannot wait out the settlement deadline.
func TestSeatsRunOutBeforeTheDeadline(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, seats := range []int{2, 3, 64} {
		const untilDeadline = time.Hour
		clock, waited := newChessClock(seats, untilDeadline), time.Duration(0)
		for out := 0; out < seats; {
			seat := random.IntN(seats)
			if clock.out(seat) {
				continue
			}
			waited += pace
			if clock.spend([]int{seat}, pace) {
				out++
			}
		}
		if waited < untilDeadline*3/4 || waited > untilDeadline*4/5 {
			t.Errorf("%d seats could think for %v of %v", seats, waited, untilDeadline)
		}
	}
}

func TestOnlySeatsThatKeepAnotherWaitingAreCharged(t *testing.T) {
	clock := newChessClock(3, 4*time.Minute)
	if clock.spend([]int{0, 1, 2}, time.Hour) {
		t.Error("a seat ran out while all were to move")
	}
	clock.spend([]int{0, 2}, 40*time.Second)
	if left, running := clock.left([]int{2}, 2); left != 20*time.Second || !running {
		t.Errorf("seat 2 has %v left, running %v", left, running)
	}
	if !clock.spend([]int{2}, 20*time.Second) || clock.out(0) || clock.out(1) || !clock.out(2) {
		t.Errorf("only seat 2 should have run out: %v", clock)
	}
}

func TestAGameWithTicksHasNoClock(t *testing.T) {
	var clock chessClock
	if _, running := clock.left([]int{0}, 0); running || clock.spend([]int{0}, time.Hour) || clock.out(0) {
		t.Error("a nil clock ran")
	}
}

package kalam

import (
	"context"
	"runtime"
	"testing"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
)

const mib = 1 << 20

func hog(size int64, constant bool) entry.Entry {
	return entry.Model(antsHog(size, constant))
}

// lent borrows files from a shelf that needs no database, and whose seats keep no buffers.
func lent(t *testing.T, memory *budget.Memory, files entry.Entry) Entrant {
	entrant, release, err := NewShelf(nil, box(), nil, mib, 1).LendFiles(t.Context(), memory, files, ants().Terms())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(release)
	return entrant
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestSeatsHoldNoMoreThanTheirNeedBetweenTurns(t *testing.T) {
	entry, terms := must(load(t, hog(64, false))), ants().Terms()
	view, before := must(ants().Observations())[0], liveHeap()
	for seat := range 4 {
		player := must(entry.Sit(t.Context(), terms, seat))
		defer player.Close()
		must(player.Act(t.Context(), 0, view))
	}
	if held, need := liveHeap()-before, NeedOf(entry, terms); held > need.Entry+4*need.Seat || need.Seat >= 64*mib {
		t.Errorf("four seats hold %d MiB, and their need is %+v", held/mib, need)
	}
}

func TestOnlyALargeTurnWaitsForMemoryAndNoResultChanges(t *testing.T) {
	memory, small, large := must(budget.NewMemory(1024*mib)), sharedModel(t, "nano-memory"), hog(24, false)
	for _, c := range []struct {
		files        entry.Entry
		turns, waits int
	}{{small, 40, 0}, {large, 2, 1}} {
		var leave func()
		waits := 0
		watched := memory.OnWait(func() func() {
			waits++
			leave()
			return func() {}
		})
		free, bound := must(load(t, c.files)), lent(t, watched, c.files)
		leave = must(memory.Burst(t.Context(), memory.Total()))
		got, want := play(t, tinyMatch(1, c.turns, bound, bound)).Replay, play(t, tinyMatch(1, c.turns, free, free)).Replay
		leave()
		if held, _ := memory.Reserved(); waits != c.waits || held != 0 || got.ResultDigest != want.ResultDigest || got.Seats[0].Strikes > 0 {
			t.Errorf("%d waits, want %d; %d bytes still reserved; seat 0 is %+v", waits, c.waits, held, got.Seats[0])
		}
	}
}

func TestGivingUpTheWaitForMemoryIsNoStrike(t *testing.T) {
	memory, files := must(budget.NewMemory(1024*mib)), hog(24, false)
	ctx, cancel := context.WithCancel(t.Context())
	givesUp := memory.OnWait(func() func() {
		cancel()
		return func() {}
	})
	player := must(lent(t, givesUp, files).Sit(ctx, ants().Terms(), 0))
	defer player.Close()
	defer must(memory.Burst(ctx, 512*mib))()
	if _, err := player.Act(ctx, 0, must(ants().Observations())[0]); err != context.Canceled { //nolint:errorlint // It must not be inside a strike.
		t.Errorf("got %v", err)
	}
}

package kalam

import (
	"context"
	"runtime"
	"testing"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
)

const mib = 1 << 20

func hog(size int64, constant bool) (files entry.Files) {
	files.Model, files.Manifest = antsHog(size, constant)
	return files
}

// cacheOf returns a cache that can fetch those files, and counts how often it does.
func cacheOf(t *testing.T, config CacheConfig, all ...entry.Files) (_ *EntryCache, fetches *int) {
	fetches = new(int)
	config.Fetch = func(_ context.Context, digests entry.Digests) (found entry.Files, _ error) {
		*fetches++
		for _, files := range all {
			if files.Digests() == digests {
				found = files
			}
		}
		return found, nil
	}
	cache := NewEntryCache(box(), config)
	t.Cleanup(cache.Close)
	return cache, fetches
}

func borrow(t *testing.T, cache *EntryCache, files entry.Files) *Entry {
	entry, release, err := cache.Borrow(t.Context(), files.Digests())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(release)
	return entry
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestSeatsHoldNoMoreThanTheirNeedBetweenTurns(t *testing.T) {
	entry, terms := must(LoadEntry(t.Context(), box(), hog(64, false))), ants().Terms()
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
	cache, _ := cacheOf(t, CacheConfig{MaxBytes: mib, Memory: memory, BufferBytes: 1}, small, large)
	for _, c := range []struct {
		files        entry.Files
		turns, waits int
	}{{small, 40, 0}, {large, 2, 1}} {
		free, bound := must(LoadEntry(t.Context(), box(), c.files)), borrow(t, cache, c.files)
		leave, waits := must(memory.Burst(t.Context(), memory.Total())), 0
		ctx := budget.OnWait(t.Context(), func() func() {
			waits++
			leave()
			return func() {}
		})
		got, want := must(Play(ctx, ants(), tinyMatch(1, c.turns, bound, bound))).Replay, play(t, tinyMatch(1, c.turns, free, free)).Replay
		leave()
		if held, _ := memory.Reserved(); waits != c.waits || held != 0 || got.ResultDigest != want.ResultDigest || got.Seats[0].Strikes > 0 {
			t.Errorf("%d waits, want %d; %d bytes still reserved; seat 0 is %+v", waits, c.waits, held, got.Seats[0])
		}
	}
}

func TestGivingUpTheWaitForMemoryIsNoStrike(t *testing.T) {
	memory, files := must(budget.NewMemory(1024*mib)), hog(24, false)
	cache, _ := cacheOf(t, CacheConfig{MaxBytes: mib, Memory: memory}, files)
	player := must(borrow(t, cache, files).Sit(t.Context(), ants().Terms(), 0))
	defer player.Close()
	defer must(memory.Burst(t.Context(), 512*mib))()
	ctx, cancel := context.WithCancel(t.Context())
	ctx = budget.OnWait(ctx, func() func() {
		cancel()
		return func() {}
	})
	if _, err := player.Act(ctx, 0, must(ants().Observations())[0]); err != context.Canceled { //nolint:errorlint // It must not be inside a strike.
		t.Errorf("got %v", err)
	}
}

func TestWeightsThatATinyFileComputesCountInFull(t *testing.T) {
	first, second := hog(8, true), hog(9, true)
	cache, fetches := cacheOf(t, CacheConfig{MaxBytes: 12 * mib, Memory: must(budget.NewMemory(0))}, first, second)
	for range 2 {
		for _, files := range []entry.Files{first, second} {
			if need := must(cache.Need(t.Context(), files.Digests(), ants().Terms())); need.Entry < 8*mib {
				t.Errorf("the need is %+v", need)
			}
		}
	}
	if *fetches != 2 {
		t.Errorf("%d fetches to learn two needs", *fetches)
	}
	// Each pushes the other out of the cache, and one that is borrowed is still shared.
	for range 3 {
		borrow(t, cache, first)
		borrow(t, cache, second)
	}
	if *fetches != 4 {
		t.Errorf("%d fetches, want 4", *fetches)
	}
}

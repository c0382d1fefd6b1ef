package kalam

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
)

func TestEntryCache(t *testing.T) {
	shelf := map[entry.Digests]entry.Files{}
	var digests []entry.Digests
	for range 3 {
		files := sharedModel(t, "nano")
		files.Manifest = append(files.Manifest, slices.Repeat([]byte(" "), len(digests))...)
		shelf[files.Digests()], digests = files, append(digests, files.Digests())
	}
	var fetches atomic.Int32
	weights := must(LoadEntry(t.Context(), box(), shelf[digests[2]])).model.ConstantBytes()
	room := 2*(entryOverhead+max(shelf[digests[2]].Size(), int(weights))) + 1
	fetch := func(_ context.Context, d entry.Digests) (entry.Files, error) {
		fetches.Add(1)
		return shelf[d], nil
	}
	cache := NewEntryCache(box(), CacheConfig{Fetch: fetch, MaxBytes: room, Memory: must(budget.NewMemory(0))})
	defer cache.Close()
	borrow := func(i int) {
		if _, release, err := cache.Borrow(t.Context(), digests[i]); err != nil {
			t.Error(err)
		} else {
			release()
		}
	}

	var together sync.WaitGroup
	for range 8 {
		together.Go(func() { borrow(0) })
	}
	together.Wait()
	for _, step := range [][2]int{{0, 1}, {1, 2}, {0, 2}, {2, 3}, {0, 3}, {1, 4}} {
		if borrow(step[0]); int(fetches.Load()) != step[1] {
			t.Fatalf("entry %d: %d fetches, want %d", step[0], fetches.Load(), step[1])
		}
	}

	shelf[digests[2]] = shelf[digests[0]]
	if _, _, err := cache.Borrow(t.Context(), digests[2]); !errors.Is(err, errWrongFiles) {
		t.Errorf("with the wrong files: %v", err)
	}
}

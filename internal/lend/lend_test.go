package lend

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A recorder's values are their keys, and weigh their length.
type recorder struct {
	*Cache[string, string]
	loaded, freed []string
}

func record(most int) *recorder {
	r := &recorder{}
	r.Cache = New[string](most, func(value string) { r.freed = append(r.freed, value) })
	return r
}

func (r *recorder) borrow(key string) (release func()) {
	_, release, _ = r.Borrow(key, func() (string, int, error) {
		r.loaded = append(r.loaded, key)
		return key, len(key), nil
	})
	return release
}

func want(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: %q, want %q", what, got, want)
	}
}

func TestIdleValuesAreBoundedAndBorrowedOnesStay(t *testing.T) {
	r := record(2)
	release := r.borrow("borrowed")
	for _, key := range []string{"a", "b", "a", "c", "a", "heavy", "heavy"} {
		r.borrow(key)()
	}
	want(t, "loaded", r.loaded, "borrowed", "a", "b", "c", "heavy")
	want(t, "freed", r.freed, "b", "c", "a")

	r.Close()
	want(t, "freed by Close", r.freed[3:], "heavy")
	release()
	release()
	want(t, "freed on its return", r.freed[4:], "borrowed")
}

func TestAgeCountsFromTheLastReturn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := record(100)
		r.borrow("old")()
		release := r.borrow("recent")
		defer r.borrow("borrowed")()
		time.Sleep(time.Hour)
		release()
		r.FreeIdle(time.Minute)
		want(t, "freed", r.freed, "old")
	})
}

func TestAFailureIsNotKept(t *testing.T) {
	r, failure := record(1), errors.New("the database is away")
	if _, _, err := r.Borrow("a", func() (string, int, error) { return "", 0, failure }); !errors.Is(err, failure) || len(r.slots) > 0 {
		t.Fatalf("got %v, and the slots %v", err, r.slots)
	}
	r.borrow("a")()
	want(t, "loaded", r.loaded, "a")
	want(t, "freed", r.freed)
}

func TestEachKeyHasOneLiveValueWhileItIsBorrowed(t *testing.T) {
	var live [6]atomic.Int32
	c := New[int](2, func(key int) { live[key].Add(-1) })
	var borrowers sync.WaitGroup
	for seed := range uint64(8) {
		borrowers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 2000 {
				key := random.IntN(len(live))
				_, release, _ := c.Borrow(key, func() (int, int, error) {
					live[key].Add(1)
					return key, 1, nil
				})
				if n := live[key].Load(); n != 1 {
					t.Errorf("the key %d has %d values", key, n)
				}
				release()
			}
		})
	}
	borrowers.Wait()
	c.Close()
	for key := range live {
		if n := live[key].Load(); n != 0 {
			t.Errorf("%d values of the key %d are never freed", n, key)
		}
	}
}

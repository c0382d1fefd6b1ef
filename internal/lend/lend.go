// Package lend shares values that are costly to load and must be freed, such as compiled code.
package lend

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A Cache loads each value once for all who borrow it together, and keeps those
// that were returned last. It never frees one that is borrowed. Goroutines may share it.
type Cache[K comparable, V any] struct {
	most int
	free func(V)

	mu    sync.Mutex
	slots map[K]*slot[V]
	// idle has the slots that nobody has borrowed, and weight is their sum.
	idle   *simplelru.LRU[K, *slot[V]]
	weight int
	closed bool
}

type slot[V any] struct {
	// Guarded by the cache's lock.
	borrowers int
	returned  time.Time

	// Guarded by loading while there are borrowers, and else by the cache's lock.
	loading sync.Mutex
	loaded  bool
	value   V
	weight  int
}

// New returns a cache whose idle values weigh at most so much in all. The one returned last
// stays whatever its weight, so that it can serve a run of borrowers. Free ends each value's life.
func New[K comparable, V any](most int, free func(V)) *Cache[K, V] {
	idle, _ := simplelru.NewLRU[K, *slot[V]](math.MaxInt, nil) // It fails only for a size below 1.
	return &Cache[K, V]{most: most, free: free, slots: map[K]*slot[V]{}, idle: idle}
}

// Borrow returns the value of a key, which stays usable until release is called. If the cache
// lacks it, load makes it and gives its weight. A failure is not kept: the next borrower loads again.
func (c *Cache[K, V]) Borrow(key K, load func() (V, int, error)) (value V, release func(), err error) {
	s := c.take(key)
	release = sync.OnceFunc(func() { c.giveBack(key, s) })
	if value, err = s.fill(load); err != nil {
		release()
		return value, nil, err
	}
	return value, release, nil
}

// NewPlain returns a cache of so many values that need no freeing, for [Cache.Get].
func NewPlain[K comparable, V any](most int) *Cache[K, V] { return New[K](most, func(V) {}) }

// Get is [Cache.Borrow] for a cache from [NewPlain], whose values stay usable for ever.
func (c *Cache[K, V]) Get(key K, load func() (V, error)) (V, error) {
	value, release, err := c.Borrow(key, func() (V, int, error) {
		value, err := load()
		return value, 1, err
	})
	if err == nil {
		release()
	}
	return value, err
}

func (s *slot[V]) fill(load func() (V, int, error)) (_ V, err error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	if !s.loaded {
		s.value, s.weight, err = load()
		s.loaded = err == nil
	}
	return s.value, err
}

func (c *Cache[K, V]) take(key K) *slot[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.slots[key] == nil {
		c.slots[key] = &slot[V]{}
	}
	s := c.slots[key]
	if c.idle.Remove(key) {
		c.weight -= s.weight
	}
	s.borrowers++
	return s
}

func (c *Cache[K, V]) giveBack(key K, s *slot[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.borrowers--; s.borrowers > 0 {
		return
	}
	if !s.loaded {
		delete(c.slots, key)
		return
	}
	s.returned = time.Now()
	c.idle.Add(key, s)
	c.weight += s.weight
	c.freeOldest(func(*slot[V]) bool { return c.closed || c.weight > c.most && c.idle.Len() > 1 })
}

// FreeIdle frees the values that nobody has borrowed for so long.
func (c *Cache[K, V]) FreeIdle(age time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.freeOldest(func(s *slot[V]) bool { return time.Since(s.returned) >= age })
}

// Close frees each value as soon as nobody has it borrowed.
func (c *Cache[K, V]) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.freeOldest(func(*slot[V]) bool { return true })
}

// freeOldest frees idle values, the oldest first, for as long as they are due.
func (c *Cache[K, V]) freeOldest(due func(*slot[V]) bool) {
	for {
		key, s, ok := c.idle.GetOldest()
		if !ok || !due(s) {
			return
		}
		c.idle.Remove(key)
		delete(c.slots, key)
		c.weight -= s.weight
		c.free(s.value)
	}
}

// Package frames serves the frames of matches. Decoding restarts at turn zero, so
// a match is decoded once, whole, and kept as compressed pages in a bounded cache.
package frames

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
)

const (
	// An answer ends early at MaxFrames, or with the page in which it passes maxAnswerBytes.
	MaxFrames      = 1001
	maxAnswerBytes = 32 << 20

	// maxWaiting bounds the requests that queue for a turn at costly work.
	maxWaiting    = 32
	decodeTimeout = 2 * time.Minute
	// overheadBytes is charged for each match, and so bounds their number.
	overheadBytes = 1 << 10
)

// A Source yields a match's frames in order, each as one line of JSON. A turn
// beyond the last means the last.
type Source func(ctx context.Context, match uuid.UUID, from, to int, yield func(turn int, frame []byte) error) error

// A Cache is safe for concurrent use.
type Cache struct {
	source   Source
	maxBytes int

	decoding singleflight.Group
	turns    *semaphore.Weighted
	waiting  atomic.Int32

	mu    sync.Mutex
	films *simplelru.LRU[reel, *film]
	bytes int
}

// A reel names a whole match, or with a turn that is not negative one frame of it.
type reel struct {
	match uuid.UUID
	turn  int
}

const whole = -1

// A film is a decoded reel. Each page is a whole answer, gzipped, with its
// opening, each frame and its close on lines of their own.
type film struct {
	pages         [][]byte
	frames, bytes int
	// refused is why the match can never be decoded.
	refused error
}

// New returns a cache of at most maxBytes that does so many costly things at once.
func New(source Source, maxBytes, atOnce int) *Cache {
	c := &Cache{source: source, maxBytes: maxBytes, turns: semaphore.NewWeighted(int64(atOnce))}
	c.films, _ = simplelru.NewLRU(math.MaxInt, func(_ reel, f *film) { c.bytes -= f.bytes }) // It fails only for a size below 1.
	return c
}

// Range returns a gzipped [client.Frames] of the turns from and to and those
// between. A turn beyond the last means the last.
func (c *Cache) Range(ctx context.Context, match uuid.UUID, from, to int) (answer []byte, err error) {
	// A viewer shows one frame before it plays, and that need not wait for all.
	wanted := reel{match, whole}
	if _, ready := c.cached(wanted); from == to && !ready {
		wanted.turn = from
	}
	f, err := c.film(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if wanted.turn != whole {
		return f.pages[0], nil
	}
	from = min(from, f.frames-1)
	to = min(to, f.frames-1, from+MaxFrames-1)
	if from%client.FramesPerPage == 0 && to == min(from+client.FramesPerPage, f.frames)-1 {
		return f.pages[from/client.FramesPerPage], nil
	}
	err = c.inTurn(ctx, func() error {
		answer, err = f.cut(from, to)
		return err
	})
	return answer, err
}

func (c *Cache) inTurn(ctx context.Context, work func() error) error {
	defer c.waiting.Add(-1)
	if c.waiting.Add(1) > maxWaiting {
		return refusal.TooMany.Until(time.Now().Add(time.Second), "busy", "many matches are being decoded; try again")
	}
	if err := c.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.turns.Release(1)
	return work()
}

func (c *Cache) cached(wanted reel) (*film, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.films.Get(wanted)
}

func (c *Cache) film(ctx context.Context, wanted reel) (*film, error) {
	if f, ok := c.cached(wanted); ok {
		return f, f.refused
	}
	// The decoding outlives whoever began it, since others may wait for it.
	result := c.decoding.DoChan(fmt.Sprint(wanted), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), decodeTimeout)
		defer cancel()
		if f, ok := c.cached(wanted); ok {
			return f, f.refused
		}
		f := &film{bytes: overheadBytes}
		err := c.inTurn(ctx, func() error { return c.decode(ctx, wanted, f) })
		if refusal.Is(err, refusal.Invalid) {
			*f = film{bytes: overheadBytes, refused: err}
		} else if err != nil {
			return f, err
		}
		c.keep(wanted, f)
		return f, err
	})
	select {
	case done := <-result:
		return done.Val.(*film), done.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Cache) keep(wanted reel, f *film) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.films.Add(wanted, f)
	for c.bytes += f.bytes; c.bytes > c.maxBytes && c.films.Len() > 1; {
		c.films.RemoveOldest()
	}
}

func (c *Cache) decode(ctx context.Context, wanted reel, f *film) error {
	var pending [][]byte
	last := 0
	flush := func() error {
		page := pack(last+1-len(pending), pending)
		f.pages, f.frames, f.bytes, pending = append(f.pages, page), f.frames+len(pending), f.bytes+len(page), nil
		if f.bytes > c.maxBytes {
			return refusal.Invalid.New("frames_too_large", "the frames are over %d bytes compressed; fetch the replay and use `rung frames`", c.maxBytes)
		}
		return nil
	}
	from, to := wanted.turn, wanted.turn
	if wanted.turn == whole {
		from, to = 0, math.MaxInt32
	}
	err := c.source(ctx, wanted.match, from, to, func(turn int, frame []byte) error {
		if last, pending = turn, append(pending, frame); len(pending) == client.FramesPerPage {
			return flush()
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case len(pending) > 0:
		return flush()
	case f.frames == 0:
		return refusal.Invalid.New("replay_undecodable", "the cartridge gave no frame")
	}
	return nil
}

func pack(from int, frames [][]byte) []byte {
	var out bytes.Buffer // Writing to it cannot fail.
	zip := gzip.NewWriter(&out)
	fmt.Fprintf(zip, "{\"from\":%d,\"to\":%d,\"frames\":[", from, from+len(frames)-1)
	separator := "\n"
	for _, frame := range frames {
		fmt.Fprintf(zip, "%s%s", separator, frame)
		separator = ",\n"
	}
	fmt.Fprint(zip, "\n]}")
	_ = zip.Close()
	return bytes.Clone(out.Bytes())
}

// cut packs some turns that the film has. It holds no other frame in memory.
func (f *film) cut(from, to int) ([]byte, error) {
	var frames [][]byte
	size := 0
	for page := from / client.FramesPerPage; page <= to/client.FramesPerPage && size < maxAnswerBytes; page++ {
		zip, err := gzip.NewReader(bytes.NewReader(f.pages[page]))
		if err != nil {
			return nil, err
		}
		lines, first := bufio.NewReader(zip), page*client.FramesPerPage
		// The page's opening stands where the turn before its first would.
		for turn := first - 1; turn <= min(to, first+client.FramesPerPage-1); turn++ {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return nil, err
			}
			if frame := bytes.TrimRight(line, ",\n"); turn >= max(from, first) {
				frames, size = append(frames, frame), size+len(frame)
			}
		}
	}
	return pack(from, frames), nil
}

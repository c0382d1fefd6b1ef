package stock

import (
	"context"
	"time"

	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

const (
	// SupplyEvery is how often a server calls [Supplier.Supply].
	SupplyEvery = 500 * time.Millisecond
	// The pause after a try doubles, since each may download the whole build.
	firstPause, longestPause = 2 * time.Second, 5 * time.Minute
)

// A Supplier fetches one kind's runtime into the database when a worker finds it absent.
// One goroutine may use it.
type Supplier struct {
	Seasons *season.Service
	// Fetcher keeps what it fetches in the database.
	Fetcher *fetch.Fetcher
	Kind    string

	tries map[string]try // by digest
}

type try struct {
	next   time.Time
	pause  time.Duration
	cached bool
}

// Supply fetches what is absent, and notes in the database why it could not.
func (s *Supplier) Supply(ctx context.Context) error {
	absent, err := s.Seasons.DB.AbsentRuntimes(ctx, s.Kind)
	if len(absent) == 0 {
		s.tries = map[string]try{}
	}
	return season.Each(absent, err, func(build db.Runtime) error { return s.supply(ctx, build) })
}

func (s *Supplier) supply(ctx context.Context, build db.Runtime) error {
	pin, _ := fetch.Runtime(build.Kind)
	last, cached := s.tries[build.Digest], s.Fetcher.Cached(pin)
	if time.Now().Before(last.next) && cached == last.cached { // A file that was carried in is taken at once.
		return nil
	}
	fault, err := s.fetch(ctx, build, pin)
	if s.tries == nil {
		s.tries = map[string]try{}
	}
	pause := min(max(firstPause, 2*last.pause), longestPause)
	s.tries[build.Digest] = try{time.Now().Add(pause), pause, s.Fetcher.Cached(pin)}
	if err != nil {
		return err
	}
	return s.Seasons.DB.NoteFetchFault(ctx, build.Digest, fault)
}

// fetch returns what anyone may be told if the build cannot be had.
func (s *Supplier) fetch(ctx context.Context, build db.Runtime, pin fetch.Pin) (fault string, err error) {
	if whole, err := s.Seasons.Blobs.Hold(ctx, build.Digest); whole || err != nil { // The worker has yet to notice.
		return "", err
	}
	if build.Digest != pin.Digest {
		return "the server's copy of the file is missing or damaged. An admin can send it again with `rung admin runtimes upload`", nil
	}
	s.Seasons.Log.Info("fetching a runtime", "kind", build.Kind, "build", build.Label)
	_, err = s.Fetcher.Get(ctx, pin)
	if refused, ok := refusal.As(err); ok {
		return refused.Detail, nil
	}
	return "", err
}

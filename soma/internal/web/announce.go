package web

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/store/db"
)

// announce tells every server that an upload is under way, until end is called.
// It may come whole before a deadline and reach its season well after it.
func (a *API) announce(ctx context.Context) (end func(), err error) {
	const renewEvery = 5 * time.Second
	id, queries := uuid.New(), db.New(a.DB)
	if err := queries.AnnounceUpload(ctx, id); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		// If one of these writes fails, the row is renewed next time or lapses by itself.
		for {
			select {
			case <-time.After(renewEvery):
				_ = queries.AnnounceUpload(ctx, id)
			case <-ended:
				ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewEvery)
				defer cancel()
				_ = queries.EndUpload(ctx, id)
				return
			}
		}
	}()
	return func() { close(ended) }, nil
}

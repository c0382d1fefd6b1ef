package clock

import (
	"context"

	"github.com/rung-ladder/rung/soma/internal/season"
)

// expireReplays deletes the replays that have outlived their season's retention.
func expireReplays(ctx context.Context, s *season.Service) error {
	for {
		if deleted, err := s.DB.ExpireReplays(ctx); err != nil || deleted == 0 {
			return err
		}
	}
}

func checkSignatures(ctx context.Context, s *season.Service) error { return s.Shelf.Refresh(ctx) }

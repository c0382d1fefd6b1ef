package soma

import (
	"context"

	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
)

// addRuntimes has the server fetch the runtimes that workers want, and judge those that admins upload.
func (s *Server) addRuntimes(ctx context.Context) error {
	for _, kind := range fetch.RuntimeKinds() {
		supplier := &stock.Supplier{Seasons: s.seasons, Fetcher: s.fetcher, Kind: kind}
		s.every(0, stock.SupplyEvery, "could not store a runtime", supplier.Supply)
	}
	s.every(0, stock.SupplyEvery, "could not judge the uploaded runtimes", s.seasons.DB.JudgeRuntimes)
	return stock.InstallRuntimes(ctx, s.seasons.DB)
}

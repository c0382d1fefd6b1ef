package worker

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWaitForMemoryIsFreeAndLeavesItsCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &Worker{cores: newCores(1), log: slog.New(slog.DiscardHandler)}
		waiter, player := &claim{Worker: w, share: w.cores.join()}, w.cores.join()
		player.lengthen()
		waiter.meter.run(0, func() {
			time.Sleep(time.Second)
			end := waiter.standBy()
			waiter.share.lengthen()
			time.Sleep(time.Hour)

			// The waiter's memory comes only once this match has played on.
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if err := player.pace(ctx); err != nil {
				t.Error("the match that waits for memory holds the only core")
			}
			player.leave()
			end()
			time.Sleep(time.Second)
		})
		waiter.share.leave()
		if total, _, _ := waiter.meter.bill(); total[0] != 2000 || w.cores.held != 0 {
			t.Errorf("the seat is charged %v ms, and %d cores are held", total[0], w.cores.held)
		}
	})
}

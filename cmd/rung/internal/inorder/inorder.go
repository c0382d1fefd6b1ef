// Package inorder runs numbered jobs on every core and hands back their results in order.
package inorder

import (
	"context"
	"iter"
	"runtime"
	"sync"
)

// ahead is how many results, for each core, may wait behind a slow job.
const ahead = 16

// Run yields the results of job for 0 to n-1, and stops after the first error.
// When the loop ends, the jobs still running are cancelled and waited for.
func Run[T any](ctx context.Context, n int, job func(context.Context, int) (T, error)) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		cores := runtime.GOMAXPROCS(0)
		window := min(n, cores*ahead)
		todo := make(chan int, window)
		defer close(todo)
		results := make([]chan result, window)
		for i := range results {
			results[i] = make(chan result, 1)
			todo <- i
		}
		for range cores {
			running.Go(func() {
				for i := range todo {
					r := result{err: ctx.Err()}
					if r.err == nil {
						r.value, r.err = job(ctx, i)
					}
					results[i%window] <- r
				}
			})
		}
		for i := range n {
			r := <-results[i%window]
			if !yield(r.value, r.err) || r.err != nil {
				cancel()
				return
			}
			if i+window < n {
				todo <- i + window
			}
		}
	}
}

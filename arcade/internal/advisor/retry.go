package advisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/openai/openai-go"
)

// The client's own retries are off, since they would not count towards MaxCalls.

// transient reports whether the same request may yet succeed.
func transient(err error) bool {
	refusal, ok := errors.AsType[*openai.Error](err)
	return !ok || refusal.StatusCode == http.StatusTooManyRequests || refusal.StatusCode == http.StatusRequestTimeout || refusal.StatusCode >= 500
}

const longestPause = 10 * time.Second

func backoff(err error, call int) time.Duration {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		if seconds, err := strconv.ParseUint(refusal.Response.Header.Get("Retry-After"), 10, 32); err == nil {
			return min(time.Duration(seconds)*time.Second, longestPause)
		}
	}
	return min(100*time.Millisecond<<call, longestPause)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// describe leaves out the endpoint's address and its own words, which may quote
// the key: the error can reach any user of a server.
func describe(err error) error {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return fmt.Errorf("the endpoint answered %d %s", refusal.StatusCode, http.StatusText(refusal.StatusCode))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the endpoint took too long")
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return errors.New("the endpoint cannot be reached")
	}
	return errors.New("the endpoint's reply is not a chat completion")
}

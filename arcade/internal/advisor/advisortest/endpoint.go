// Package advisortest is an OpenAI-compatible endpoint on loopback that answers
// as a test tells it to.
package advisortest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// A Request is what the endpoint was sent.
type Request struct {
	Model     string
	MaxTokens int `json:"max_completion_tokens"`
	Messages  []struct{ Role, Content string }
	Header    http.Header `json:"-"`
}

// A Reply answers one request.
type Reply func(http.ResponseWriter, *http.Request, Request)

// Says answers with a completion.
func Says(text string) Reply { return Thinks(func(Request) string { return text }) }

// Thinks answers with a completion that depends on the request.
func Thinks(think func(Request) string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, r Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"role": "assistant", "content": think(r)}}}})
	}
}

// Fails answers with a status and a body.
func Fails(status int, body string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, _ Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// Hangs never answers.
func Hangs(_ http.ResponseWriter, r *http.Request, _ Request) { <-r.Context().Done() }

// An Endpoint gives its replies in order, and then repeats the last.
type Endpoint struct {
	URL string

	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// Start returns an endpoint that lasts as long as the test.
func Start(t testing.TB, replies ...Reply) *Endpoint {
	e := &Endpoint{replies: replies}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := Request{Header: r.Header}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || r.URL.Path != "/v1/chat/completions" {
			t.Errorf("%s: %v", r.URL.Path, err)
		}
		e.mu.Lock()
		reply := e.replies[min(len(e.requests), len(e.replies)-1)]
		e.requests = append(e.requests, request)
		e.mu.Unlock()
		reply(w, r, request)
	}))
	t.Cleanup(server.Close)
	e.URL = server.URL + "/v1"
	return e
}

// Next forgets the requests so far, and sets the replies to those that follow.
func (e *Endpoint) Next(replies ...Reply) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.replies, e.requests = replies, nil
}

// Requests returns those so far.
func (e *Endpoint) Requests() []Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.requests
}

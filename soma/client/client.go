// Package client talks to a Rung server. Its types are the API's wire format:
// the server answers with the same ones, and generates /openapi.json from them.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/wait"
)

// A Client calls one server as one caller. It is safe for concurrent use.
type Client struct {
	base string
	opts Options
}

// Options say who calls, and how.
type Options struct {
	// Token is an API token or a session's token. Without one the caller is anonymous.
	Token string
	// HTTP makes the requests. Default [http.DefaultClient].
	HTTP *http.Client
	// Patient makes a call that meets a rate limit or a busy server wait and try again, until its context ends.
	Patient bool
	// Waiting, unless it is nil, is told of each refusal that a patient client waits out.
	Waiting func(*Error)
}

// New returns a client of the server at base, such as "http://127.0.0.1:8080".
func New(base string, opts Options) *Client {
	if opts.HTTP == nil {
		opts.HTTP = http.DefaultClient
	}
	return &Client{base: strings.TrimRight(base, "/"), opts: opts}
}

// An Error is the server's refusal of a request.
type Error struct {
	Status int `json:"-"`
	// Code is lower case for a refused request, and upper case for the verdict on an upload.
	Code    string     `json:"error" doc:"Lower case for a refused request; upper case for the verdict on an upload."`
	Detail  string     `json:"detail,omitempty"`
	RetryAt *time.Time `json:"retry_at,omitempty" doc:"When the same request may succeed."`
}

func (e *Error) Error() string {
	if e.Detail == "" {
		return e.Code
	}
	return e.Code + ": " + e.Detail
}

// StatusOf returns the HTTP status of a refusal, and 0 for any other error.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}

// A Page selects part of a list. Cursor is the NextCursor of the page before.
type Page struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"200" default:"50"`
	Cursor string `query:"cursor" maxLength:"200"`
}

// A payload is a request's body that is sent as it is, not as JSON.
type payload struct {
	contentType string
	data        []byte
}

// encode writes a body as JSON, unless it is nil or a payload already.
func encode(body any) (payload, error) {
	if content, raw := body.(payload); raw || body == nil {
		return content, nil
	}
	data, err := json.Marshal(body)
	return payload{"application/json", data}, err
}

// path builds "/v1/..." and escapes each argument as one segment.
func path(format string, args ...any) string {
	for i, arg := range args {
		segment := url.PathEscape(fmt.Sprint(arg))
		if segment == "." || segment == ".." {
			segment = strings.ReplaceAll(segment, ".", "%2E")
		}
		args[i] = segment
	}
	return "/v1" + fmt.Sprintf(format, args...)
}

// query encodes the fields of a struct that have a query tag and are not zero.
func query(params any) string {
	values := url.Values{}
	v := reflect.ValueOf(params)
	for _, field := range reflect.VisibleFields(v.Type()) {
		name, value := field.Tag.Get("query"), v.FieldByIndex(field.Index)
		if name == "" || value.IsZero() {
			continue
		}
		if when, ok := value.Interface().(time.Time); ok {
			values.Set(name, when.Format(time.RFC3339Nano))
		} else {
			values.Set(name, fmt.Sprint(value.Interface()))
		}
	}
	return "?" + values.Encode()
}

func get[T any](ctx context.Context, c *Client, path string) (T, error) {
	return call[T](ctx, c, http.MethodGet, path, nil)
}

func call[T any](ctx context.Context, c *Client, method, path string, body any) (T, error) {
	var result T
	data, err := c.do(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(data, &result); err != nil {
		return result, fmt.Errorf("%s does not answer as a Rung server: %w", c.base, err)
	}
	return result, nil
}

// send makes a request whose answer has no body.
func (c *Client) send(ctx context.Context, method, path string, body any) error {
	_, err := c.do(ctx, method, path, body)
	return err
}

func (c *Client) download(ctx context.Context, path string) ([]byte, error) {
	return c.do(ctx, http.MethodGet, path, nil)
}

func (c *Client) do(ctx context.Context, method, path string, body any) ([]byte, error) {
	content, err := encode(body)
	if err != nil {
		return nil, err
	}
	for {
		data, err := c.once(ctx, method, path, content)
		refusal, refused := errors.AsType[*Error](err)
		if !c.opts.Patient || !refused || refusal.Status != http.StatusTooManyRequests || refusal.RetryAt == nil {
			return data, err
		}
		if c.opts.Waiting != nil {
			c.opts.Waiting(refusal)
		}
		pause := min(max(time.Until(*refusal.RetryAt), 100*time.Millisecond), 10*time.Second) // The two clocks may differ.
		if !wait.Sleep(ctx, pause) {
			return nil, err
		}
	}
}

// maxAnswerBytes is above the largest file that a server takes.
const maxAnswerBytes = 256 << 20

// An answer is a response whose body has been read.
type answer struct {
	code   int
	status string
	data   []byte
}

// exchange makes one request. Headers are names and values in turn.
func (o Options) exchange(ctx context.Context, method, url string, content payload, headers ...string) (answer, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(content.data))
	if err != nil {
		return answer{}, err
	}
	if content.contentType != "" {
		req.Header.Set("Content-Type", content.contentType)
	}
	if o.Token != "" {
		req.Header.Set("Authorization", "Bearer "+o.Token)
	}
	for i := 0; i+1 < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := o.HTTP.Do(req)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxAnswerBytes))
	if err != nil {
		return answer{}, fmt.Errorf("%s %s: %w", method, req.URL, err)
	}
	return answer{resp.StatusCode, resp.Status, data}, nil
}

func (c *Client) once(ctx context.Context, method, path string, content payload) ([]byte, error) {
	got, err := c.opts.exchange(ctx, method, c.base+path, content)
	if err != nil || got.code < http.StatusMultipleChoices {
		return got.data, err
	}
	refusal := &Error{Status: got.code}
	if json.Unmarshal(got.data, refusal) != nil || refusal.Code == "" {
		refusal.Code, refusal.Detail = "http_error", fmt.Sprintf("%s answered %s", c.base, got.status)
	}
	return nil, refusal
}

// follow fetches a thing until it is decided, and shows each state to seen, which may be nil.
func follow[T any](ctx context.Context, fetch func() (T, error), decided func(T) bool, seen func(T)) (thing T, err error) {
	for range wait.Tries(ctx, 100*time.Millisecond, 2*time.Second) {
		if thing, err = fetch(); err != nil {
			return thing, err
		}
		if seen != nil {
			seen(thing)
		}
		if decided(thing) {
			return thing, nil
		}
	}
	return thing, ctx.Err()
}

// Package wire is how the payment service reads requests and answers them.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/x402"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

// MaxBodyBytes bounds a request's body and a socket's message.
const MaxBodyBytes = 256 << 10

// Explain returns what a caller is told of an error. Any other than a refusal may name a node's secret URL.
func Explain(err error) (status int, message string) {
	if refused, ok := refusal.As(err); ok && refused.Class != refusal.Unavailable {
		return http.StatusBadRequest, refused.Detail
	}
	slog.Warn("a request failed", "error", err)
	return http.StatusServiceUnavailable, "the chain or the database did not answer; repeat the same request"
}

// Created is an answer with status 201.
type Created struct{ Body any }

// A Route answers with a value as JSON, or with bytes as they are.
type Route func(w http.ResponseWriter, r *http.Request) (any, error)

func (route Route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, MaxBodyBytes)
	body, err := route(w, r)
	status := http.StatusOK
	if challenge, ok := errors.AsType[*x402.Challenge](err); ok {
		w.Header().Set(x402.HeaderRequired, x402.Encode(challenge))
		status, body = http.StatusPaymentRequired, challenge
	} else if err != nil {
		var message string
		status, message = Explain(err)
		body = map[string]string{"error": message}
	} else if created, ok := body.(Created); ok {
		status, body = http.StatusCreated, created.Body
	}
	answer(w, status, body)
}

func answer(w http.ResponseWriter, status int, body any) {
	text, exact := body.([]byte)
	if !exact {
		text = chain.JSON(body)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(text) // It fails only if the client has gone.
}

// Read decodes a request's body. None is the same as {}.
func Read(r *http.Request, v any) error {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return refusal.Malformed.New("bad_body", "the body broke off, took over %v, or is over %d bytes", bodyTime, MaxBodyBytes)
	}
	return Decode(data, v)
}

// Decode refuses keys that v does not have.
func Decode(data json.RawMessage, v any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if err := userfile.StrictJSON("body", data, v); err != nil {
		return refusal.Malformed.New("bad_body", "%v", err)
	}
	return nil
}

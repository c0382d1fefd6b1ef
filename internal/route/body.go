package route

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// DefaultMaxBytes bounds a request's body unless its route says otherwise.
const DefaultMaxBytes = 1 << 20

// BodyTimeout gives a body 30 seconds, and one more for each 128 KiB that it may hold.
func BodyTimeout(maxBytes int64) time.Duration {
	return 30*time.Second + time.Duration(maxBytes>>17)*time.Second
}

// Bound limits a request's body in size and time. It refuses one that says it is too large.
func Bound(w http.ResponseWriter, r *http.Request, maxBytes int64) error {
	if r.ContentLength > maxBytes {
		return &http.MaxBytesError{Limit: maxBytes}
	}
	if r.ContentLength != 0 {
		r.Body = http.MaxBytesReader(w, r.Body, maxBytes)
		// A request made in process has no connection to set it on.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(BodyTimeout(maxBytes)))
	}
	return nil
}

func receiveBounded(w http.ResponseWriter, r *http.Request, maxBytes int64, next http.HandlerFunc) error {
	err := Bound(w, r, maxBytes)
	if err == nil {
		next(w, r)
	}
	return err
}

// NotJSON is the code of the failure of a text that [API.Decode] cannot read at all.
const NotJSON = "invalid_json"

// Decode checks JSON against one of the API's schemas, and decodes it. Its error is a [*Failure] with causes.
func (a *API) Decode(text []byte, schema *huma.Schema, into any) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil || !utf8.Valid(text) {
		return invalid(NotJSON, Cause{Message: "is not JSON in UTF-8"})
	}
	var result huma.ValidateResult
	huma.Validate(a.OpenAPI().Components.Schemas, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
	var causes []Cause
	for _, err := range result.Errors {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			causes = append(causes, Cause{detail.Location, detail.Message})
		}
	}
	if causes != nil {
		return invalid("invalid_request", causes...)
	}
	// A schema lets through what Go cannot hold, such as an integer of thirty digits.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(text, into)); ok {
		return invalid("invalid_request", Cause{wrong.Field, fmt.Sprintf("cannot be this %.40s", wrong.Value)})
	}
	return nil
}

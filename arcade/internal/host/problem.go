package host

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/route"
)

// codes are the protocol's own for the refusals that have none of them.
var codes = map[int]string{
	http.StatusUnauthorized:        "AUTHENTICATION_REQUIRED",
	http.StatusForbidden:           "AUTHORIZATION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusConflict:            "CONFLICT",
	http.StatusTooManyRequests:     "RATE_LIMITED",
	http.StatusInternalServerError: "INTERNAL_ERROR",
	http.StatusServiceUnavailable:  "SERVICE_UNAVAILABLE",
	http.StatusInsufficientStorage: "SERVICE_UNAVAILABLE",
}

// word is the protocol's dialect.
func word(h http.Header, f *route.Failure) (int, arcade.Problem) {
	problem := *problemOf(f)
	problem.RequestID = arcade.NewID("req")
	problem.RetryAfterSeconds = cmp.Or(f.RetryAfter(), problem.RetryAfterSeconds)
	if stale, ok := errors.AsType[*catalog.Stale](f.Err); ok {
		problem.ResourceVersion = strconv.Itoa(stale.Revision)
	}
	h.Set("X-Request-Id", problem.RequestID)
	if problem.RetryAfterSeconds > 0 {
		h.Set("Retry-After", strconv.Itoa(problem.RetryAfterSeconds))
	}
	return problem.Status, problem
}

// problemOf keeps a code in capitals, as live play's own are.
func problemOf(f *route.Failure) *arcade.Problem {
	if own, ok := errors.AsType[*arcade.Problem](f.Err); ok {
		return own
	}
	if f.Causes != nil {
		return arcade.Invalid(violationsOf(f)...)
	}
	code := f.Code
	if code != strings.ToUpper(code) {
		code = cmp.Or(codes[f.Status], "INVALID_REQUEST")
	}
	return arcade.Refuse(f.Status, code, "%s", cmp.Or(f.Detail, f.Code))
}

func violationsOf(f *route.Failure) []arcade.Violation {
	code := "invalid"
	if f.Code == route.NotJSON {
		code = "invalid_json"
	}
	dotted := strings.NewReplacer("[", ".", "]", "")
	violations := make([]arcade.Violation, len(f.Causes))
	for i, cause := range f.Causes {
		field := fmt.Sprintf("%.200s", cmp.Or(dotted.Replace(cause.Place), "body"))
		violations[i] = arcade.Violation{Field: field, Code: code, Message: cause.Message}
	}
	return violations
}

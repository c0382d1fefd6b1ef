package route

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"regexp"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

// A Call is a request to a route of [AddCall].
type Call struct {
	*http.Request
	// Sent is the body as it came.
	Sent []byte
	// Status is that of success, which the handler may change.
	Status int
	// Answer holds the answer's headers.
	Answer http.Header
}

// callInput is how huma hands over a request as it is.
type callInput struct{ call Call }

func (in *callInput) Resolve(hc huma.Context) []error {
	r, w := humago.Unwrap(hc)
	in.call = Call{Request: r, Status: hc.Operation().DefaultStatus, Answer: w.Header()}
	return nil
}

type callOutput[T any] struct {
	Status int
	Body   T
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// Unchecked is the body of a route whose handler decodes [Call.Sent] itself, or ignores it.
type Unchecked struct{}

// AddCall is [Add] for a protocol whose handlers read their own parameters. In and Out are
// the two bodies, and In is [None] where there is none. A request's body is JSON whatever
// type it claims, and an empty one is {}. An Out of []byte is sent as it is.
func AddCall[In, Out any](a *API, op Op, handler func(context.Context, *Call, In) (Out, error)) *huma.Operation {
	schema := a.Schema(reflect.TypeFor[In]())
	operation := Add(a, op, func(ctx context.Context, input *callInput) (*callOutput[Out], error) {
		var in In
		if err := a.read(&input.call, schema, &in); err != nil {
			return nil, err
		}
		out, err := handler(ctx, &input.call, in)
		return &callOutput[Out]{input.call.Status, out}, err
	})
	for _, found := range pathParameter.FindAllStringSubmatch(op.Pattern, -1) {
		operation.Parameters = append(operation.Parameters, Parameter("path", found[1]))
	}
	if reflect.TypeFor[In]() != reflect.TypeFor[None]() {
		operation.RequestBody = &huma.RequestBody{Required: true, Content: asJSON(schema)}
	}
	return operation
}

// Parameter describes a text in the "path", a "header" or the "query". Only the last may be left out.
func Parameter(in, name string) *huma.Param {
	return &huma.Param{Name: name, In: in, Required: in != "query", Schema: &huma.Schema{Type: huma.TypeString}}
}

func (a *API) read(c *Call, schema *huma.Schema, into any) (err error) {
	if c.Method == http.MethodGet || c.Method == http.MethodHead {
		return nil
	}
	if c.Sent, err = io.ReadAll(c.Body); errors.As(err, new(*http.MaxBytesError)) {
		return err
	} else if err != nil {
		return refusal.Malformed.New("invalid_request", "the body did not arrive whole")
	}
	if _, unchecked := into.(*Unchecked); unchecked {
		return nil
	}
	text := bytes.TrimSpace(userfile.Text(c.Sent))
	if len(text) == 0 {
		text = []byte("{}")
	}
	return a.Decode(text, schema, into)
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

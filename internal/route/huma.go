package route

import (
	"cmp"
	"io"
	"mime/multipart"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// huma's own way to reword errors is a variable, which the whole process shares.
// So this file catches each error as huma is about to write it, answers it through
// [Server.Refuse], and drops what huma writes afterwards.

// A handlerError carries a handler's error through huma untouched.
type handlerError struct{ error }

func (handlerError) GetStatus() int { return http.StatusInternalServerError }

// humaContext has another name so that embedding it does not hide its method Context.
type humaContext = huma.Context

// An exchange is huma's view of a request, which is mute once that has been refused.
type exchange struct {
	humaContext
	refused bool
}

func (e *exchange) Unwrap() huma.Context { return e.humaContext }

// GetMultipartForm leaves a request as it is if [Config.Receive] has read its form.
func (e *exchange) GetMultipartForm() (*multipart.Form, error) {
	if r, _ := humago.Unwrap(e); r.MultipartForm != nil {
		return r.MultipartForm, nil
	}
	return e.humaContext.GetMultipartForm()
}

func (e *exchange) SetStatus(status int) {
	if !e.refused {
		e.humaContext.SetStatus(status)
	}
}

func (e *exchange) BodyWriter() io.Writer {
	if e.refused {
		return io.Discard
	}
	return e.humaContext.BodyWriter()
}

// takeOverErrors is a [huma.Transformer].
func (s *Server) takeOverErrors(hc huma.Context, _ string, body any) (any, error) {
	r, w := humago.Unwrap(hc)
	switch failed := body.(type) {
	case handlerError:
		s.Refuse(w, r, failed.error)
	case *huma.ErrorModel:
		s.Refuse(w, r, humaFailure(failed))
	default:
		return body, nil
	}
	hc.(*exchange).refused = true
	return None{}, nil
}

// humaFailure is huma's refusal of a request that it could not read, or that does not fit its schema.
func humaFailure(refused *huma.ErrorModel) *Failure {
	var causes []Cause
	for _, detail := range refused.Errors {
		if detail != nil {
			causes = append(causes, Cause{detail.Location, detail.Message})
		}
	}
	failure := invalid("invalid_request", causes...)
	failure.Status, failure.Detail = refused.Status, cmp.Or(failure.Detail, refused.Detail)
	switch refused.Status {
	case http.StatusRequestEntityTooLarge:
		failure.Code = "too_large"
	case http.StatusInternalServerError: // Handlers' errors never come here, so the body broke off.
		failure.Status = http.StatusBadRequest
	}
	return failure
}

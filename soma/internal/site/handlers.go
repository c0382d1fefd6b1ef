package site

import (
	"context"
	"slices"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/intake"
	"github.com/rung-ladder/rung/soma/internal/web"
	"github.com/rung-ladder/rung/soma/page"
)

// A call asks the API for something, or has it do something, as a request says.
type call[T any] = func(*page.Request) (T, error)

// plain makes a call of a client's method that takes no argument.
func plain[T any](method func(*client.Client, context.Context) (T, error)) call[T] {
	return func(r *page.Request) (T, error) { return method(r.API, r.Context()) }
}

// byPath makes a call of a client's method, whose argument is a wildcard of the path.
func byPath[T any](wildcard string, method func(*client.Client, context.Context, string) (T, error)) call[T] {
	return func(r *page.Request) (T, error) { return method(r.API, r.Context(), r.PathValue(wildcard)) }
}

// with makes a call, and answers with its result if it succeeds.
func with[T any](first call[T], answer func(*page.Request, T) (page.Answer, error)) page.Handler {
	return func(r *page.Request) (page.Answer, error) {
		result, err := first(r)
		if err != nil {
			return nil, err
		}
		return answer(r, result)
	}
}

// says answers a form with a notice once its call has succeeded.
func says[T any](notice string, act call[T]) page.Handler {
	return with(act, func(*page.Request, T) (page.Answer, error) { return done(notice, nil) })
}

// done answers a form that has had its effect, unless err says otherwise.
func done(notice string, err error) (page.Answer, error) {
	return page.Redirect{Notice: notice}, err
}

// only keeps a handler for callers who have some access.
func only(access auth.Access, handler page.Handler) page.Handler {
	return func(r *page.Request) (page.Answer, error) {
		if err := r.Caller.Require(access); err != nil {
			return nil, err
		}
		return handler(r)
	}
}

// filesOf returns the files of one input, unread, and an error if there are none.
func filesOf(r *page.Request, input string) ([]intake.File, error) {
	files := slices.DeleteFunc(slices.Clone(web.FilesOf(r.Request)), func(file intake.File) bool { return file.Field != input })
	if len(files) == 0 {
		return nil, refusal.Invalid.New("no_file", "choose a file first")
	}
	return files, nil
}

// readFile reads the first file of an input.
func readFile(r *page.Request, input string) ([]byte, error) {
	sent, err := filesOf(r, input)
	if err != nil {
		return nil, err
	}
	return sent[0].Bytes()
}

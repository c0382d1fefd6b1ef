// Package advisor asks a language model, at an OpenAI-compatible endpoint, for
// strategies and for games. The model is given no tools: it only writes text,
// which is checked before anything is done with it.
package advisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/wait"
)

// ErrNoEndpoint says how to configure one.
var ErrNoEndpoint = errors.New("no language model is configured: set RUNG_MODEL_URL to an OpenAI-compatible endpoint, " +
	"such as http://127.0.0.1:11434/v1, RUNG_MODEL to a model's name there, and RUNG_MODEL_KEY if it needs a key")

// ErrNoAnswer is wrapped by the error of a task that used up its calls or tokens.
var ErrNoAnswer = errors.New("the model gave no usable answer")

// An Advisor serves any number of goroutines.
type Advisor struct {
	config config.Model
	chat   openai.ChatCompletionService
}

// New returns [ErrNoEndpoint] if config names none.
func New(config config.Model) (*Advisor, error) {
	config.MaxCalls, config.MaxTokens = cmp.Or(config.MaxCalls, 4), cmp.Or(config.MaxTokens, 100_000)
	base, err := url.Parse(config.URL)
	switch {
	case config.URL == "":
		return nil, ErrNoEndpoint
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("the model's URL must begin with http:// or https://")
	case config.Name == "":
		return nil, errors.New("the model has a URL but no name: set RUNG_MODEL")
	case config.MaxCalls < 1 || config.MaxCalls > 20 || config.MaxTokens < 1 || config.TimeoutSeconds < 0:
		return nil, errors.New("the model's max_calls must be from 1 to 20, and its max_tokens and timeout positive")
	}
	// Not openai.NewClient, which would send $OPENAI_API_KEY to whatever the endpoint is.
	options := []option.RequestOption{option.WithBaseURL(config.URL), option.WithMaxRetries(0), option.WithMiddleware(capReply)}
	if config.Key != "" {
		options = append(options, option.WithAPIKey(config.Key))
	}
	return &Advisor{config, openai.NewChatCompletionService(options...)}, nil
}

const maxReplyBytes = 4 << 20

func capReply(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	}
	return response, err
}

// Flaw refuses an answer. Its text goes back to the model, to mend it by.
func Flaw(format string, args ...any) error {
	return refusal.Invalid.New("flawed_answer", format, args...)
}

// flawIn returns what is wrong with an answer, if err refuses it as invalid, here or at a host.
func flawIn(err error) (text string, mendable bool) {
	if refused, ok := refusal.As(err); ok {
		return refused.Detail, refused.Class == refusal.Invalid || refused.Class == refusal.Malformed
	}
	problem, ok := errors.AsType[*arcade.Problem](err)
	if !ok || problem.Status != http.StatusBadRequest && problem.Status != http.StatusUnprocessableEntity {
		return "", false
	}
	text = problem.Detail
	for _, v := range problem.Violations {
		text += "\n" + v.Field + ": " + v.Message
	}
	return text, true
}

// A task is one question, asked until its answer is accepted.
type task struct {
	system, user string
	replyTokens  int
	timeout      time.Duration
	// accept returns a [Flaw] to have the answer mended. Any other error ends the task.
	accept func(answer string) error
}

// bytesPerToken guesses the size of a request before it is sent, and stands in
// for an endpoint that reports no usage.
const bytesPerToken = 3

func (a *Advisor) ask(ctx context.Context, t task) error {
	// Only the latest answer and its flaw are sent back, so a repair costs the same each time.
	var answer, flaw string
	var last error
	tokens := a.config.MaxTokens
	for call := range a.config.MaxCalls {
		sent := (len(t.system) + len(t.user) + len(answer) + len(flaw)) / bytesPerToken
		if sent >= tokens {
			return errors.Join(fmt.Errorf("%w within %d tokens", ErrNoAnswer, a.config.MaxTokens), last)
		}
		reply, used, err := a.call(ctx, t, answer, flaw, min(t.replyTokens, tokens-sent))
		tokens -= max(used, sent+len(reply)/bytesPerToken)
		if err != nil {
			last = describe(err)
			if !transient(err) || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrNoAnswer, last))
			}
			if call+1 < a.config.MaxCalls {
				wait.Sleep(ctx, backoff(err, call))
			}
			continue
		}
		err = t.accept(reply)
		found, mendable := flawIn(err)
		if !mendable {
			return err
		}
		answer, flaw = cmp.Or(reply, "(nothing)"), found
		last = errors.New(flaw)
	}
	return fmt.Errorf("%w in %d calls: %w", ErrNoAnswer, a.config.MaxCalls, last)
}

func (a *Advisor) call(ctx context.Context, t task, answer, flaw string, replyTokens int) (reply string, used int, err error) {
	messages := []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(t.system), openai.UserMessage(t.user)}
	if flaw != "" {
		messages = append(messages, openai.AssistantMessage(answer),
			openai.UserMessage("That was refused. Answer again, in the same form. The cause, as data: "+quote(fmt.Sprintf("%.2000s", flaw))))
	}
	timeout := time.Duration(a.config.TimeoutSeconds * float64(time.Second))
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(timeout, t.timeout))
	defer cancel()
	completion, err := a.chat.New(ctx, openai.ChatCompletionNewParams{
		Model: a.config.Name, Messages: messages, MaxCompletionTokens: openai.Int(int64(replyTokens)),
	})
	if err != nil {
		return "", 0, err
	}
	if len(completion.Choices) == 0 {
		return "", 0, io.ErrUnexpectedEOF
	}
	return completion.Choices[0].Message.Content, int(completion.Usage.TotalTokens), nil
}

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

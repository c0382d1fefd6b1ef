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
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"
)

// Config names an endpoint, and bounds each task that is given to it.
type Config struct {
	// URL is the base, such as "http://127.0.0.1:11434/v1". Default $RUNG_MODEL_URL.
	URL string
	// Name is the model's name there. Default $RUNG_MODEL.
	Name string
	// Key is sent as a bearer token, if set. Default $RUNG_MODEL_KEY.
	Key string
	// MaxCalls counts the first request, repairs and retries. Default 4, at most 20.
	MaxCalls int
	// MaxTokens counts what is sent and received in all of them. Default 100,000.
	MaxTokens int
	// Timeout is for one request. Default 20s for a review and 140s for a game.
	Timeout time.Duration
}

// ErrNoEndpoint says how to configure one.
var ErrNoEndpoint = errors.New("no language model is configured: set RUNG_MODEL_URL to an OpenAI-compatible endpoint, " +
	"such as http://127.0.0.1:11434/v1, RUNG_MODEL to a model's name there, and RUNG_MODEL_KEY if it needs a key")

// ErrNoAnswer is wrapped by the error of a task that used up its calls or tokens.
var ErrNoAnswer = errors.New("the model gave no usable answer")

// An Advisor serves any number of goroutines.
type Advisor struct {
	config Config
	chat   openai.ChatCompletionService
}

// New returns [ErrNoEndpoint] if neither config nor the environment names one.
func New(config Config) (*Advisor, error) {
	config.URL = cmp.Or(config.URL, os.Getenv("RUNG_MODEL_URL"))
	config.Name = cmp.Or(config.Name, os.Getenv("RUNG_MODEL"))
	config.Key = cmp.Or(config.Key, os.Getenv("RUNG_MODEL_KEY"))
	config.MaxCalls, config.MaxTokens = cmp.Or(config.MaxCalls, 4), cmp.Or(config.MaxTokens, 100_000)
	base, err := url.Parse(config.URL)
	switch {
	case config.URL == "":
		return nil, ErrNoEndpoint
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("the model's URL must begin with http:// or https://")
	case config.Name == "":
		return nil, errors.New("the model has a URL but no name: set RUNG_MODEL")
	case config.MaxCalls < 1 || config.MaxCalls > 20 || config.MaxTokens < 1 || config.Timeout < 0:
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

// A Flaw is what is wrong with an answer. It goes back to the model to mend.
type Flaw struct{ Text string }

func (f *Flaw) Error() string { return f.Text }

func flawf(format string, args ...any) error { return &Flaw{fmt.Sprintf(format, args...)} }

// A task is one question, asked until its answer is accepted.
type task struct {
	system, user string
	replyTokens  int
	timeout      time.Duration
	// accept returns a [*Flaw] to have the answer mended. Any other error ends the task.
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
				pause(ctx, backoff(err, call))
			}
			continue
		}
		last = t.accept(reply)
		found, mendable := errors.AsType[*Flaw](last)
		if !mendable {
			return last
		}
		answer, flaw = cmp.Or(reply, "(nothing)"), found.Text
	}
	return fmt.Errorf("%w in %d calls: %w", ErrNoAnswer, a.config.MaxCalls, last)
}

func (a *Advisor) call(ctx context.Context, t task, answer, flaw string, replyTokens int) (reply string, used int, err error) {
	messages := []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(t.system), openai.UserMessage(t.user)}
	if flaw != "" {
		messages = append(messages, openai.AssistantMessage(answer),
			openai.UserMessage("That was refused. Answer again, in the same form. The cause, as data: "+quote(fmt.Sprintf("%.2000s", flaw))))
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(a.config.Timeout, t.timeout))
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

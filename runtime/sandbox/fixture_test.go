package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// cacheDir spares each test compiling the Go guests again.
var cacheDir string

type suite struct{ *testing.M }

func (s suite) Run() int {
	cacheDir, _ = os.MkdirTemp("", "rung-sandbox-")
	defer os.RemoveAll(cacheDir)
	return s.M.Run()
}

func TestMain(m *testing.M) { goleak.VerifyTestMain(suite{m}) }

var (
	pluginModule = sync.OnceValues(func() ([]byte, error) {
		return pack.BuildReactor(context.Background(), "testdata/plugin")
	})
	pluginBinary = sync.OnceValues(func() ([]byte, error) {
		module, err := pluginModule()
		if err != nil {
			return nil, err
		}
		return pack.Component(context.Background(), module)
	})
	botBinary = sync.OnceValues(func() ([]byte, error) {
		module, err := pack.BuildCommand(context.Background(), "testdata/bot")
		if err != nil {
			return nil, err
		}
		return pack.Program(context.Background(), module)
	})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSandbox(t testing.TB, config config.Sandbox) *sandbox.Sandbox {
	t.Helper()
	config.CacheDir = cacheDir
	if config.Engine == "" {
		config.Engine = engineUnderTest
	}
	box := must(sandbox.New(config))
	t.Cleanup(func() {
		if err := box.Close(); err != nil {
			t.Error(err)
		}
	})
	return box
}

func loadPlugin(t testing.TB, config config.Sandbox) *sandbox.Component {
	t.Helper()
	return must(newSandbox(t, config).Load(t.Context(), "plugin", must(pluginBinary())))
}

// handMade returns a module whose invoke, function 0, runs body and answers 0.
func handMade(body wasm.Code) *wasm.Module {
	m := &wasm.Module{
		Memory: &wasm.Limits{Min: 1},
		Data:   []wasm.Data{{Offset: 4, Bytes: []byte("\x18\x00\x00\x00\x01")}, {Offset: 24, Bytes: []byte("0")}},
	}
	m.Exports = []wasm.Export{
		{Name: component.MemoryExport, Kind: wasm.KindMemory},
		{Name: component.InvokeExport, Index: m.AddFunc(wasm.Signature("iiii:i"), body.I32(0))},
		{Name: component.ReallocExport, Index: m.AddFunc(wasm.Signature("iiii:i"), wasm.Code{}.I32(1024))},
	}
	return m
}

func loadHandMade(t testing.TB, config config.Sandbox, m *wasm.Module) *sandbox.Component {
	t.Helper()
	return must(newSandbox(t, config).Load(t.Context(), "plugin", must(component.Wrap(m))))
}

var forever = wasm.Code{}.Op(wasm.Loop, wasm.Void).Op(wasm.Br, 0).Op(wasm.End)

func wantFailure(t *testing.T, err error, category string) {
	t.Helper()
	failed, ok := errors.AsType[*sandbox.Error](err)
	if !ok || failed.Category() != category {
		t.Fatalf("got %v, want a failure of category %s", err, category)
	}
	got := [...]bool{failed.Refused(), failed.TimedOut(), failed.OverCeiling(), sandbox.Busy(fmt.Errorf("wrapped: %w", err))}
	want := [...]bool{
		category == "caller_input", category == "timeout",
		slices.Contains([]string{"request_size", "response_size", "memory", "fuel"}, category),
		category == "permit" || category == "instances",
	}
	if got != want {
		t.Errorf("%s: refused, timed out, over a ceiling and busy are %v", category, got)
	}
}

// refusedAs reports whether err is a refusal with that code, and that text in its detail.
func refusedAs(err error, code, text string) bool {
	refused, ok := refusal.As(err)
	return ok && refused.Code == code && strings.Contains(refused.Detail, text)
}

package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func TestAnswers(t *testing.T) {
	c := loadPlugin(t, config.Sandbox{})
	for _, test := range [][3]string{
		{"echo", `{"é":[1,2]}`, `{"é":[1,2]}`},
		{"count", "{}", "1"},
		{"count", "{}", "1"},
		{"print", "{}", "{}"},
		{"nan", "{}", `"7ff8000000000000"`},
		{"allocate", "40", "40"},
	} {
		if got, err := c.Call(t.Context(), test[0], []byte(test[1])); err != nil || string(got) != test[2] {
			t.Errorf("%s(%s) = %s, %v; want %s", test[0], test[1], got, err, test[2])
		}
	}

	instance := c.Instance()
	defer instance.Close()
	var counts []string
	for _, function := range []string{"count", "unknown", "count", "panic", "count"} {
		output, _ := instance.Call(t.Context(), function, []byte("{}"))
		counts = append(counts, string(output))
	}
	if want := []string{"1", "", "2", "", "1"}; !slices.Equal(counts, want) {
		t.Errorf("one instance counted %q, want %q", counts, want)
	}
}

func TestFailures(t *testing.T) {
	c := loadPlugin(t, config.Sandbox{Limits: config.Limits{FuelBackstop: 200_000_000}})
	for _, test := range []struct {
		function, input string
		category        string
		text            string
	}{
		{"nothing", "{}", "caller_input", "nothing: UNKNOWN_FUNCTION: nothing"},
		{"rant", "{}", "caller_input", "RANT: a  " + strings.Repeat("é", 509) + "…"},
		{"echo", "\"\xff\"", "caller_input", "not UTF-8"},
		{"fault", "{}", "guest_error", "BROKEN: my fault"},
		{"code", "{}", "bad_code", `"lower"`},
		{"panic", "{}", "trap", "TRAP: the component crashed"},
		{"wild", "{}", "trap", "outside memory"},
		{"misaligned", "{}", "trap", "misaligned"},
		{"tag", "{}", "trap", "unknown tag"},
		{"latin1", "{}", "trap", "not UTF-8"},
		{"prose", "{}", "bad_result", "not JSON"},
		{"echo", strings.Repeat("1", 1<<20+1), "request_size", "1048577 bytes"},
		{"long", "1048577", "response_size", "1048577 bytes"},
		{"loop", "{}", "fuel", "200000000 fuel"},
		{"allocate", "70", "memory", "67108864 bytes"},
	} {
		t.Run(test.function+"/"+test.category, func(t *testing.T) {
			_, err := c.Call(t.Context(), test.function, []byte(test.input))
			if wantFailure(t, err, test.category); !strings.Contains(err.Error(), test.text) {
				t.Errorf("got %q, want %q in it", err, test.text)
			}
		})
	}
	for function, input := range map[string]string{"long": "1048577", "allocate": "70"} {
		if _, err := c.Long().Call(t.Context(), function, []byte(input)); err != nil {
			t.Errorf("under the long ceilings: %v", err)
		}
	}
}

func TestRunaways(t *testing.T) {
	again := wasm.Code{}.I32(0).I32(0).I32(0).I32(0).Op(wasm.Call, 0).Op(wasm.Drop)
	// Calls itself twice until its second parameter, a length, counts up to 60.
	deeper := wasm.Code{}.I32(0).Op(wasm.LocalGet, 1).I32(1).Op(wasm.I32Add).I32(0).I32(0).Op(wasm.Call, 0).Op(wasm.Drop)
	tree := slices.Concat(wasm.Code{}.Op(wasm.LocalGet, 1).I32(60).Op(wasm.I32LtU).Op(wasm.If, wasm.Void), deeper, deeper).Op(wasm.End)
	fill := wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(0).I32(0).I32(wasm.PageBytes).Op(wasm.MemoryFill, 0).Op(wasm.Br, 0).Op(wasm.End)

	for name, test := range map[string]struct {
		body     wasm.Code
		category string
	}{
		"loop":                 {forever, "fuel"},
		"bottomless recursion": {again, "trap"},
		"branching recursion":  {tree, "fuel"},
		"bulk memory":          {fill, "fuel"},
		"huge growth":          {wasm.Code{}.I32(-1).Op(wasm.MemoryGrow, 0).Op(wasm.Unreachable), "memory"},
	} {
		t.Run(name, func(t *testing.T) {
			c := loadHandMade(t, config.Sandbox{Limits: config.Limits{FuelBackstop: 20_000_000}}, handMade(test.body))
			_, err := c.Call(t.Context(), "f", nil)
			wantFailure(t, err, test.category)
		})
	}
}

func TestDeadlines(t *testing.T) {
	c := loadHandMade(t, config.Sandbox{Overrides: []config.Override{{ID: "plugin", TimeoutMS: 20}}}, handMade(forever))
	_, err := c.Call(t.Context(), "f", nil)
	wantFailure(t, err, "timeout")

	c = loadHandMade(t, config.Sandbox{Limits: config.Limits{MaxTimeoutMS: 3_600_000}}, handMade(forever))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = c.Call(ctx, "f", nil)
	wantFailure(t, err, "timeout")
}

// A collection needs every goroutine to stop, the spinning one included.
func TestSpinningGuestStallsNothing(t *testing.T) {
	c := loadPlugin(t, config.Sandbox{Limits: config.Limits{
		MaxTimeoutMS: 3_600_000, FuelBackstop: 1 << 60, MaxConcurrencyPerFunction: 1,
	}})
	ctx, cancel := context.WithCancel(t.Context())
	var spinner sync.WaitGroup
	spinner.Go(func() {
		if _, err := c.Call(ctx, "loop", nil); !errors.Is(err, context.Canceled) {
			t.Errorf("the spinner ended with %v", err)
		}
	})
	for held := false; !held; {
		brief, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err := c.Call(brief, "loop", nil)
		stop()
		held = sandbox.Busy(err)
	}
	for range 5 {
		runtime.GC()
		must(c.Call(t.Context(), "echo", []byte("{}")))
	}
	cancel()
	spinner.Wait()
}

func TestLiveInstances(t *testing.T) {
	c := loadHandMade(t, config.Sandbox{Limits: config.Limits{MaxLiveInstances: 1, MaxConcurrencyPerFunction: 1}}, handMade(nil))
	held := c.Instance()
	must(held.Call(t.Context(), "f", nil))
	_, err := c.Call(t.Context(), "f", nil)
	wantFailure(t, err, "instances")
	held.Close()
	must(c.Call(t.Context(), "f", nil))
}

func TestNothingOutlivesACall(t *testing.T) {
	// Traps on finding a mark in a global, in its first page or in a page that it grows into, then leaves them.
	body := wasm.Code{}.I32(1).Op(wasm.MemoryGrow, 0).Op(wasm.Drop).Op(wasm.GlobalGet, 0)
	for _, address := range []int32{5000, 2*wasm.PageBytes - 4} {
		body = body.I32(address).Op(wasm.I32Load, 2, 0).Op(wasm.I32Add).I32(address).I32(7).Op(wasm.I32Store, 2, 0)
	}
	m := handMade(body.Op(wasm.If, wasm.Void).Op(wasm.Unreachable).Op(wasm.End).I32(7).Op(wasm.GlobalSet, 0))
	m.AddGlobal(wasm.I32, wasm.Code{}.I32(0))
	c := loadHandMade(t, config.Sandbox{}, m)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for range 50 {
				if _, err := c.Call(t.Context(), "f", nil); err != nil {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()

	reused := c.Instance()
	defer reused.Close()
	must(reused.Call(t.Context(), "f", nil))
	_, err := reused.Call(t.Context(), "f", nil)
	wantFailure(t, err, "trap")
}

func TestFuelIsExact(t *testing.T) {
	_, usage, err := loadPlugin(t, config.Sandbox{}).Measure(t.Context(), "work", []byte("1"))
	if err != nil {
		t.Fatal(err)
	}
	enough := loadPlugin(t, config.Sandbox{Limits: config.Limits{FuelBackstop: usage.Fuel}})
	if _, again, err := enough.Measure(t.Context(), "work", []byte("1")); err != nil || again != usage {
		t.Errorf("with just enough fuel: %+v, %v; want %+v", again, err, usage)
	}
	short := loadPlugin(t, config.Sandbox{Limits: config.Limits{FuelBackstop: usage.Fuel - 1}})
	_, err = short.Call(t.Context(), "work", []byte("1"))
	wantFailure(t, err, "fuel")
}

func TestLoadRefusals(t *testing.T) {
	wrap := func(body wasm.Code, change func(*wasm.Module)) []byte {
		m := handMade(body)
		if change != nil {
			change(m)
		}
		return must(component.Wrap(m))
	}
	good := wrap(nil, nil)
	box := newSandbox(t, config.Sandbox{Limits: config.Limits{MaxComponentBytes: 4096}})
	for name, test := range map[string]struct {
		binary []byte
		want   string
	}{
		"too large":   {make([]byte, 4097), "size: the file is 4097 bytes"},
		"empty":       {nil, "compile: this is an empty file"},
		"lfs":         {[]byte("version https://git-lfs.github.com/spec/v1\n"), "compile: this is a Git LFS pointer"},
		"core module": {handMade(nil).Encode(), "compile: this is a core WebAssembly module"},
		"cut short":   {good[:len(good)-3], "compile: at byte"},
		"ill typed":   {wrap(wasm.Code{}.Op(wasm.I32Add), nil), "compile: "},
		"names the gauge": {wrap(wasm.Code{}.I64(1<<60).Op(wasm.GlobalSet, 0), nil),
			"there is no global 0"},
		"reserved name": {wrap(nil, func(m *wasm.Module) { m.Exports = append(m.Exports, wasm.Export{Name: "rung:fuel"}) }),
			"compile: the export"},
		"core import": {wrap(nil, func(m *wasm.Module) { m.Imports = []wasm.Import{{Module: "env", Name: "now"}} }),
			`link: the component is not a plugin: its module imports "now" from "env"`},
		"component import": {append(slices.Clone(good), "\x0a\x08\x01\x00\x03now\x01\x03"...),
			`link: the component is not a plugin: it imports "now"`},
		"another world": {bytes.ReplaceAll(good, []byte("@1.0.0"), []byte("@2.0.0")), "link: the component does not export invoke"},
		"another type":  {bytes.ReplaceAll(good, []byte("message"), []byte("massage")), "link: invoke is func("},
	} {
		_, err := box.Load(t.Context(), "plugin", test.binary)
		if !refusedAs(err, "COMPONENT_INVALID", test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

func TestTwoLoadsCloseApart(t *testing.T) {
	box, binary := newSandbox(t, config.Sandbox{}), must(component.Wrap(handMade(nil)))
	first, second := must(box.Load(t.Context(), "a", binary)), must(box.Load(t.Context(), "b", binary))
	first.Close()
	runtime.GC()
	if _, err := second.Call(t.Context(), "f", nil); err != nil {
		t.Error(err)
	}
}

func TestDamagedCacheIsNotTheComponentsFault(t *testing.T) {
	dir, binary := t.TempDir(), must(component.Wrap(handMade(nil)))
	load := func() error {
		box, err := sandbox.New(config.Sandbox{CacheDir: dir})
		if err != nil {
			return err
		}
		defer box.Close()
		_, err = box.Load(t.Context(), "plugin", binary)
		return err
	}
	err := load()
	files := must(filepath.Glob(filepath.Join(dir, "*", "*")))
	if err != nil || len(files) == 0 {
		t.Fatalf("the cache holds %q, %v", files, err)
	}
	for _, file := range files {
		whole := must(os.ReadFile(file))
		for _, length := range []int{0, 3, len(whole) / 2, len(whole) - 1, len(whole)} {
			if err := os.WriteFile(file, whole[:length], 0o600); err != nil {
				t.Fatal(err)
			}
			if err := load(); err != nil && (length == len(whole) || refusal.Is(err, refusal.Invalid) || !strings.Contains(err.Error(), "delete "+dir)) {
				t.Errorf("cut to %d bytes: %v", length, err)
			}
		}
	}
}

func TestSelfTest(t *testing.T) {
	box, binary := newSandbox(t, config.Sandbox{}), must(pluginBinary())
	if _, err := box.Load(t.Context(), "plugin", binary, "echo", "unknown", "fault"); err != nil {
		t.Error(err)
	}
	if _, err := box.Load(t.Context(), "plugin", binary, "echo", "panic"); !refusedAs(err, "COMPONENT_INVALID", "self_test: panic: TRAP") {
		t.Errorf("got %v, want a refusal by the self-test", err)
	}
}

func TestConfigProblems(t *testing.T) {
	_, err := sandbox.New(config.Sandbox{
		Limits:    config.Limits{MaxMemoryBytes: -1, MaxLiveInstances: 2},
		Overrides: []config.Override{{ID: "a", TimeoutMS: 5001}, {ID: "a"}},
	})
	for _, want := range []string{"max_memory_bytes is -1", "max_live_instances is 2", "may only lower", `repeats "a"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func BenchmarkEmptyCall(b *testing.B) {
	c := loadPlugin(b, config.Sandbox{})
	for b.Loop() {
		must(c.Call(b.Context(), "echo", []byte("{}")))
	}
}

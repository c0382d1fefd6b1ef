package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The ceilings on starting an interpreter, and on checking a script.
const (
	bootFuel    = 100_000_000_000
	bootBytes   = 256 << 20
	checkFuel   = 20_000 * terms.FuelPerMS
	checkBytes  = 256 << 20
	answerBytes = 64 << 20
)

// A recipe says how to compile and start a build of an interpreter.
type recipe struct {
	title string
	// The keys name the results in the cache.
	codeKey, imageKey string
	stackBytes        int
	// roots are the files that it has while it starts.
	roots []wasi.Root
	// adapt's errors are faults of the build.
	adapt func() (*vm.Unstarted, error)
	// start returns a module that is only the started memory.
	start func(*vm.Instance, *vm.Unstarted) (*wasm.Module, error)
}

// cook returns the compiled code and its started memory. It makes each only if the cache lacks it.
func (s *Sandbox) cook(ctx context.Context, r recipe, show progress) (code *vm.Module, image *wasm.Module, err error) {
	var shown io.Closer = unseen{}
	begin := sync.OnceFunc(func() { shown = show("Compiling "+r.title+", once for this machine", -1) })
	defer func() { shown.Close() }()

	adapt := sync.OnceValues(func() (*vm.Unstarted, error) { return s.adapt(r) })
	code, err = s.machine.CompileOnce(ctx, r.codeKey, func() (*wasm.Module, error) {
		adapted, err := adapt()
		if err != nil {
			return nil, err
		}
		return adapted.Module, nil
	}, begin)
	if errors.As(err, new(vm.InvalidError)) {
		return nil, nil, runtimeInvalid.at("compile", err)
	} else if err != nil {
		return nil, nil, err
	}

	image, err = s.machine.ImageOnce(ctx, r.imageKey, func() (*wasm.Module, error) {
		begin()
		adapted, err := adapt()
		if err != nil {
			return nil, err
		}
		return r.boot(ctx, code, adapted)
	})
	if err != nil {
		return nil, nil, errors.Join(err, code.Close())
	}
	return code, image, nil
}

func (s *Sandbox) adapt(r recipe) (*vm.Unstarted, error) {
	adapted, err := r.adapt()
	if err != nil {
		return nil, runtimeInvalid.at("read", err)
	}
	if err := s.machine.Link(adapted.Module); err != nil {
		return nil, runtimeInvalid.at("link", err)
	}
	return adapted, nil
}

func (r recipe) boot(ctx context.Context, code *vm.Module, adapted *vm.Unstarted) (*wasm.Module, error) {
	if int64(adapted.Pages)*wasm.PageBytes > bootBytes {
		return nil, runtimeInvalid.at("start", vm.ErrMemory)
	}
	fresh := code.WithMemory(adapted.Pages, adapted.Data)
	defer fresh.Close()
	guest, err := fresh.Instantiate(bootBytes, r.stackBytes)
	if err != nil {
		return nil, err
	}
	defer guest.Close()

	outside := &offstage{log{most: maxMessageRunes - 100}}
	guest.Host = host(guest, wasi.NewSystem(guest, outside, 0, wasi.Setting{Roots: r.roots}), outside)
	guest.Allow(ctx, time.Time{}, bootFuel)
	image, err := r.start(guest, adapted)
	if err != nil && ctx.Err() == nil && !errors.Is(err, vm.ErrGrowth) {
		return nil, runtimeInvalid.at("start", fmt.Errorf("%s (%w)", bytes.TrimSpace(outside.log.bytes()), err))
	}
	return image, err
}

// admit runs an interpreter that checks a script and writes its findings as
// JSON. Those with a code and a detail are a refusal. It returns any files among them.
func admit(ctx context.Context, title string, checker *Program) (fileset.Set, error) {
	check, err := checker.Start(ctx, terms.Terms{
		MaxActionBytes: answerBytes,
		Program:        terms.ProgramTerms{StartFuel: checkFuel, MemoryBytes: checkBytes},
	}, 0, nil)
	if err != nil {
		return nil, err
	}
	defer check.Close()
	var answer struct {
		Code, Detail string
		Files        fileset.Set
	}
	if json.Unmarshal(check.output, &answer) != nil {
		return nil, programInvalid.at("compile", fmt.Errorf(
			"the %s is too large or too deeply nested to compile (%w); keep a big table in a data file", title, check.ended))
	}
	if answer.Code != "" {
		return nil, refusal.Invalid.New(answer.Code, "%s", oneLine(answer.Detail))
	}
	return answer.Files, nil
}

// offstage is the world of an interpreter that is being started, which is in no turn.
type offstage struct{ log log }

func (*offstage) Input(int) ([]byte, error)   { return nil, nil }
func (o *offstage) Output(_ int, data []byte) { o.log.write(data) }
func (*offstage) Elapsed() time.Duration      { return 0 }
func (*offstage) Sleep(time.Duration) error   { return nil }
func (*offstage) FuelLeft() int64             { return 0 }
func (*offstage) BankLeft() int64             { return 0 }
func (*offstage) Throw([]byte)                {}

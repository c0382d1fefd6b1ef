package sandbox

import (
	"context"
	"errors"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/runtime/internal/javascript"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// quickJS is a started interpreter.
type quickJS struct {
	code    *vm.Module
	started Program // lacks the bot
}

func openJavaScript(ctx context.Context, s *Sandbox, build []byte, show progress) (language, error) {
	r := recipe{
		title: "JavaScript", stackBytes: javascript.StackBytes,
		adapt: func() (*vm.Unstarted, error) { return javascript.Adapt(build) },
		start: func(guest *vm.Instance, _ *vm.Unstarted) (*wasm.Module, error) { return javascript.Start(guest) },
	}
	r.codeKey, r.imageKey = javascript.Keys(build)
	code, image, err := s.cook(ctx, r, show)
	if err != nil {
		return nil, err
	}
	return &quickJS{code, Program{
		sandbox: s, module: code.WithMemory(image.Memory.Min, image.Data), start: javascript.RunExport, interpreted: true,
		ownBytes: int64(image.Memory.Min) * wasm.PageBytes, stackBytes: javascript.StackBytes, overran: javascript.Overran,
	}}, nil
}

func (q *quickJS) load(ctx context.Context, script entry.Entry) (*Program, error) {
	plan := javascript.NewPlan(script)
	program := func(admitting bool) *Program {
		p := q.started
		p.base = wasi.Setting{Args: []string{"node"}, Roots: plan.Roots(admitting)}
		return p.With(script.Files)
	}
	if _, err := admit(ctx, "JavaScript", program(true)); err != nil {
		return nil, err
	}
	return program(false), nil
}

func (q *quickJS) close() error { return errors.Join(q.started.module.Close(), q.code.Close()) }

package kalam

import (
	"context"
	"encoding/json"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// programs is the executor of whatever runs in the sandbox.
type programs struct{}

func (programs) takesArgs() bool { return true }

func (programs) compile(ctx context.Context, on platform, files entry.Entry) (code, error) {
	loaded, err := loadProgram(ctx, on, files)
	if err != nil {
		return nil, err
	}
	return loaded, nil
}

type programCode struct {
	program *sandbox.Program
	files   fileset.Set
}

func loadProgram(ctx context.Context, on platform, files entry.Entry) (_ *programCode, err error) {
	var program *sandbox.Program
	if on.runtime != nil {
		program, err = on.runtime.Load(ctx, files)
	} else if program, err = on.box.LoadProgram(ctx, files.Wasm()); err == nil {
		program = program.With(files.Files)
	}
	if err != nil {
		return nil, err
	}
	return &programCode{program, files.Files}, nil
}

func (c *programCode) weights() int64 { return 0 }

func (c *programCode) free() {
	_ = c.program.Close() // It fails only if the sandbox has already closed.
}

func (c *programCode) start(ctx context.Context, terms terms.Terms, seat int, watch *guard.Guard, args []string) (*sandbox.Process, error) {
	watch.Bank(terms.Program.BankTime())
	program := c.program
	if len(args) > 0 {
		program = program.With(c.files, args...)
	}
	return program.Start(ctx, terms, seat, watch)
}

func (c *programCode) sit(ctx context.Context, e *loadedEntry, terms terms.Terms, head *model.Head, seat int) (Player, error) {
	process, err := c.start(ctx, terms, seat, newGuard(e.patience, terms.Program.MemoryBytes, guard.Slowness), e.args)
	return &programPlayer{process, head}, err
}

type programPlayer struct {
	*sandbox.Process
	head *model.Head
}

func (p *programPlayer) Act(ctx context.Context, _ int, view json.RawMessage) (json.RawMessage, error) {
	// A ruling on the start falls on the first turn, whatever its view, so that
	// a second play knows not to start the program.
	if ruling := p.Ruling(); ruling != nil {
		return nil, asRuling(ruling)
	}
	if asked, err := p.head.Asks(view); !asked {
		return nil, err
	}
	action, _, err := p.Ask(ctx, view)
	if err == nil && len(action) == 0 {
		return nil, &terms.Strike{Cause: causeBadAction, Message: "the program wrote an empty line"}
	}
	return action, asRuling(err)
}

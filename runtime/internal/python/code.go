package python

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// RunExport runs a seat, or a check, in a started interpreter.
const RunExport = "_start"

// What [Start] calls. The build exports only the first two, and its name section gives the rest.
const (
	initialize    = "_initialize"
	allocate      = "host_alloc"
	startPython   = "init_interpreter"
	runSource     = "run_private"
	forgetFolders = "__wasilibc_reset_preopens"
	sendSignal    = "PyErr_SetInterruptEx"
)

var startSignatures = []struct{ name, signature string }{
	{initialize, ":"}, {allocate, "i:i"}, {startPython, "i:"}, {runSource, "i:"}, {forgetFolders, ":"}, {sendSignal, "i:i"},
}

// interpreter is a module that is being adapted.
type interpreter struct {
	*wasm.Module
	names []string // of the functions, by index
}

// Code reads the build's interpreter, and adapts it to the sandbox.
func (b *Build) Code() (*vm.Unstarted, error) {
	binary, err := b.part(codeFile)
	if err != nil {
		return nil, err
	}
	p, err := decode(binary)
	if err == nil {
		err = p.adapt()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", codeFile, err)
	}
	return &vm.Unstarted{Module: p.Module, Pages: p.Memory.Min, Data: p.TakeActiveData()}, nil
}

func decode(binary []byte) (*interpreter, error) {
	module, err := wasm.Decode(binary)
	if err != nil {
		return nil, err
	}
	names, err := wasm.FunctionNames(binary)
	p := &interpreter{module, make([]string, module.NumFuncs())}
	for i := range p.names {
		p.names[i] = names[uint32(i)]
	}
	return p, err
}

func (p *interpreter) adapt() error {
	for _, step := range []func() error{p.checkState, p.dropPandas, p.fitStacks, p.openDoor, p.export} {
		if err := step(); err != nil {
			return err
		}
	}
	p.DropUnreachable()
	return nil
}

// checkState makes sure that memory is all that a started interpreter has changed.
func (p *interpreter) checkState() error {
	if p.Memory == nil || p.Start != nil || p.ChangesTables() || p.Uses(wasm.MemoryInit) {
		return errors.New("it is not a statically linked reactor")
	}
	for _, d := range p.Data {
		if int64(d.Offset)+int64(len(d.Bytes)) > int64(p.Memory.Min)*wasm.PageBytes {
			return errors.New("its data lies outside its memory")
		}
	}
	isState := func(g wasm.Global) bool { return g.Mutable }
	if len(p.Globals) == 0 || p.Globals[stackPointer].Type != wasm.I32 || slices.ContainsFunc(p.Globals[1:], isState) {
		return errors.New("it has other variables than a stack pointer")
	}
	return nil
}

// function finds a function that the module defines.
func (p *interpreter) function(name, signature string) (uint32, error) {
	index := slices.Index(p.names, name)
	if index < len(p.Imports) || !p.TypeOf(uint32(index)).Equal(wasm.Signature(signature)) {
		return 0, fmt.Errorf("its name section lists no function %s of the type %v", name, wasm.Signature(signature))
	}
	return uint32(index), nil
}

// dropPandas takes half of the code out of the table, and so out of reach. A linker keeps a
// package's functions together, from its first module's PyInit to the last that bears its name.
func (p *interpreter) dropPandas() error {
	first, last, module := 0, -1, 0
	for i, name := range p.names {
		if strings.HasPrefix(name, "PyInit_") {
			module = i
		} else if strings.Contains(name, "_6pandas_") {
			first, last = cmp.Or(first, module), i
		}
	}
	for _, e := range p.Elements {
		for i, item := range e.Items {
			if int64(first) <= int64(item) && int64(item) <= int64(last) {
				e.Items[i] = wasm.Null
			}
		}
	}
	return nil
}

// export leaves only the exports that are called, and makes the build's run a command.
func (p *interpreter) export() error {
	run, err := p.function("run", ":i")
	if err != nil {
		return err
	}
	exit, err := p.function("_Exit", "i:")
	if err != nil {
		return err
	}
	p.Exports = []wasm.Export{{Name: RunExport, Index: p.AddFunc(wasm.Signature(":"), wasm.Code{}.Op(wasm.Call, run).Op(wasm.Call, exit))}}
	for _, wanted := range startSignatures {
		index, err := p.function(wanted.name, wanted.signature)
		if err != nil {
			return err
		}
		p.Exports = append(p.Exports, wasm.Export{Name: wanted.name, Index: index})
	}
	return nil
}

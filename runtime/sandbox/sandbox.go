// Package sandbox runs untrusted WebAssembly under ceilings.
package sandbox

import (
	"context"
	"errors"
)

const FuelPerMS = 10_000_000

type Sandbox struct{}
type Component struct{}
type Instance struct{}
type Program struct{}
type Process struct{}
type Usage struct {
	Fuel        int64
	MemoryBytes int
}
type ProgramTerms struct {
	Seed                                     uint64
	StartFuel, TurnFuel                      int64
	MemoryBytes, MaxActionBytes, MaxLogBytes int
}

var errUnbuilt = errors.ErrUnsupported

func New(Config) (*Sandbox, error)                                        { return &Sandbox{}, nil }
func (*Sandbox) Close() error                                             { return nil }
func (*Sandbox) Limits() Limits                                           { return Limits{} }
func (*Sandbox) Load(context.Context, string, []byte) (*Component, error) { return nil, errUnbuilt }
func (*Sandbox) LoadProgram(context.Context, []byte) (*Program, error)    { return nil, errUnbuilt }
func (*Component) SelfTest(context.Context, ...string) error              { return errUnbuilt }
func (*Component) Call(context.Context, string, []byte) ([]byte, error)   { return nil, errUnbuilt }
func (*Component) Measure(context.Context, string, []byte) ([]byte, Usage, error) {
	return nil, Usage{}, errUnbuilt
}
func (c *Component) Long() *Component                                  { return c }
func (*Component) Limits() Limits                                      { return Limits{} }
func (*Component) Instance() *Instance                                 { return &Instance{} }
func (*Component) Close() error                                        { return nil }
func (*Instance) Call(context.Context, string, []byte) ([]byte, error) { return nil, errUnbuilt }
func (*Instance) Close() error                                         { return nil }
func (*Program) Start(context.Context, ProgramTerms) (*Process, error) { return nil, errUnbuilt }
func (*Program) Close() error                                          { return nil }
func (*Process) Ask(context.Context, []byte) ([]byte, int64, error)    { return nil, 0, errUnbuilt }
func (*Process) Log() []byte                                           { return nil }
func (*Process) Close() error                                          { return nil }

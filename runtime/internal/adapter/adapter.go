// Package adapter runs the language that turns a view into tensors.
package adapter

import (
	"errors"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
	"github.com/rung-ladder/rung/runtime/internal/value"
)

var ErrOverBudget = errors.New("over the budget")

type Program struct{ Warnings []string }

type Compiler struct{}

func (*Compiler) Compile(string, []byte) (*Program, error) { return &Program{}, nil }

type Machine struct{ Arena value.Arena }

func (m *Machine) Reset() { m.Arena.Reset() }

func (m *Machine) Run(*Program, value.Value, int64) (value.Value, int64, error) {
	return value.Value{}, 0, errors.ErrUnsupported
}

func (m *Machine) Tensor(value.Value, tensor.DType) (*tensor.Tensor, error) {
	return nil, errors.ErrUnsupported
}

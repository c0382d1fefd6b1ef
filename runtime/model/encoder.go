package model

import (
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/internal/adapter"
	"github.com/rung-ladder/rung/internal/adapter/value"
	"github.com/rung-ladder/rung/internal/tensor"
)

// Encoder runs a manifest's adapters, for one caller at a time.
type Encoder struct {
	manifest *Manifest
	machine  adapter.Machine
	memory   recollection
	inputs   []*tensor.Tensor // in the manifest's order
	bound    bindings
}

// NewEncoder returns an Encoder, which needs no graph.
func (m *Manifest) NewEncoder() *Encoder {
	return &Encoder{manifest: m, inputs: make([]*tensor.Tensor, len(m.inputs))}
}

// Encode returns the tensors that the graph would be given for a view. They
// are valid until the next call. The view may carry "memory" and "ant_memory"
// as nested lists or as tensors in JSON.
func (e *Encoder) Encode(view []byte, budget Budget) ([]Tensor, Usage, error) {
	var usage Usage
	if _, err := e.encode(view, budget, &usage); err != nil {
		return nil, usage, err
	}
	return export(e.manifest.inputs, e.inputs), usage, nil
}

// encode fills e.inputs and returns the view as the cartridge sent it.
func (e *Encoder) encode(text []byte, budget Budget, usage *Usage) (value.Value, error) {
	e.machine.Reset()
	e.machine.Guard, e.machine.Surcharges = budget.Guard, budget.Surcharges
	e.bound = e.bound[:0]
	clear(e.inputs)
	view, err := e.machine.Arena.Parse(text)
	if err != nil {
		return view, viewError(err)
	}
	document, err := e.recall(view)
	if err != nil {
		return view, err
	}

	elements := 0
	for i, in := range e.manifest.inputs {
		result, ops, err := e.machine.Run(in.adapter, document, budget.adapterOps())
		usage.AdapterOps += ops
		usage.PeakOps = max(usage.PeakOps, ops)
		if errors.Is(err, adapter.ErrOverBudget) {
			return view, refuse(AdapterOverBudget, "%v", err)
		} else if err != nil {
			return view, refuse(AdapterInvalid, "%v", err)
		}
		t, err := e.machine.Tensor(result, 0)
		if err == nil {
			err = e.bound.check(in, t)
		}
		if err != nil {
			return view, refuse(AdapterInvalid, "inputs[%d].adapter: %v", i, err)
		}
		if elements += t.Len(); elements > maxElements {
			return view, refuse(AdapterInvalid, "inputs[%d].adapter: the inputs hold more than %d elements", i, maxElements)
		}
		e.inputs[i] = t
	}
	return view, nil
}

// viewError is not a refusal, since a bad view is no fault of the entry's.
func viewError(err error) error { return fmt.Errorf("the view cannot be read: %w", err) }

package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Encoder runs a manifest's adapters, for one caller at a time.
type Encoder struct {
	manifest *declaration
	machine  adapter.Machine
	memory   recollection
	inputs   []*tensor.Tensor // in the manifest's order
	bound    bindings
	slowness func() float64 // for Encode
}

// NewEncoder reads a manifest.json by itself, as training does before there is a
// graph. kernel is as for [Load], and sets the pace of the guard. Its error is a refusal.
func NewEncoder(manifest []byte, kernel string) (*Encoder, error) {
	m, err := parseManifest(manifest)
	if err != nil {
		return nil, err
	}
	e := m.newEncoder()
	e.slowness = Slowness(kernel)
	return e, nil
}

func (m *declaration) newEncoder() *Encoder {
	return &Encoder{manifest: m, inputs: make([]*tensor.Tensor, len(m.inputs))}
}

// Encode returns the tensors that the graph would be given for a view, under the
// same terms and guard as in a match. They are valid until the next call. The
// view may carry "memory" and "ant_memory" as nested lists or as tensors in JSON.
func (e *Encoder) Encode(ctx context.Context, view []byte, t terms.Terms) ([]inference.Tensor, inference.Usage, error) {
	var usage inference.Usage
	var err error
	watch := guard.New(t.ModelMemoryBytes, e.slowness)
	halted := watch.Run(ctx, allowance(t, len(e.inputs)), func() { _, err = e.encode(view, &budget{Terms: t, guard: watch}, &usage) })
	if err := cmp.Or(halted, err); err != nil {
		return nil, usage, err
	}
	return export(e.manifest.inputs, e.inputs), usage, nil
}

// encode fills e.inputs and returns the view as the cartridge sent it.
func (e *Encoder) encode(text []byte, budget *budget, usage *inference.Usage) (value.Value, error) {
	e.machine.Reset()
	e.machine.Guard, e.machine.Surcharges = budget.guard, budget.surcharges()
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
		result, ops, err := e.machine.Run(e.manifest.adapters[i], document, budget.adapterOps())
		usage.AdapterOps += ops
		usage.PeakOps = max(usage.PeakOps, ops)
		if errors.Is(err, adapter.ErrOverBudget) {
			return view, refuse(inference.AdapterOverBudget, "%v", err)
		} else if err != nil {
			return view, refuse(inference.AdapterInvalid, "%v", err)
		}
		t, err := e.machine.Tensor(result, 0)
		if err == nil {
			err = e.bound.check(in, t)
		}
		if err != nil {
			return view, refuse(inference.AdapterInvalid, "inputs[%d].adapter: %v", i, err)
		}
		if elements += t.Len(); elements > inference.MaxElements {
			return view, refuse(inference.AdapterInvalid, "inputs[%d].adapter: the inputs hold more than %d elements", i, inference.MaxElements)
		}
		e.inputs[i] = t
	}
	return view, nil
}

// viewError is not a refusal, since a bad view is no fault of the entry's.
func viewError(err error) error { return fmt.Errorf("the view cannot be read: %w", err) }

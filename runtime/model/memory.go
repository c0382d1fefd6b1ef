package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// memoryNames are the outputs that a seat gets back in its next view, and
// memoryDims is how many dimensions each may name.
var (
	memoryNames = [...]string{"memory", "ant_memory"}
	memoryDims  = [...]int{2, 1}
)

// priceMemory gives what a model carries from turn to turn, or nil, and any problem with its shape.
func priceMemory(outputs []tensor.Port) (memory *measure.Carried, problem string) {
	for i, name := range memoryNames {
		at := find(outputs, name)
		if at < 0 {
			continue
		}
		memory = cmp.Or(memory, new(measure.Carried))
		bytes := int64(outputs[at].DType.Size())
		var names []string
		for _, d := range outputs[at].Shape {
			switch {
			case d.Name == "":
				bytes *= int64(d.Size)
			case slices.Contains(names, d.Name):
				problem = fmt.Sprintf("outputs[%d].shape: %q names the dimension %s twice", at, name, d.Name)
			default:
				names = append(names, d.Name)
			}
		}
		if len(names) > memoryDims[i] {
			problem = fmt.Sprintf("outputs[%d].shape: %q names %d dimensions; the limit is %d", at, name, len(names), memoryDims[i])
		}
		if len(names) == 0 {
			memory.FlatBytes += bytes
		} else {
			memory.CellBytes += bytes
		}
	}
	return memory, problem
}

// recollection is one seat's memory. A tensor with no dtype is absent.
type recollection [len(memoryNames)]tensor.Tensor

func (r *recollection) empty() bool { return r[0].DType == 0 && r[1].DType == 0 }

// keep copies the outputs that are memory.
func (r *recollection) keep(declared []tensor.Port, outputs []*tensor.Tensor) {
	for i, name := range memoryNames {
		if at := find(declared, name); at >= 0 {
			r[i].Reset(outputs[at].DType, outputs[at].Shape...)
			copy(r[i].Data, outputs[at].Data)
		}
	}
}

// recall adds the seat's memory to a view. Where the seat has none, the view
// may bring its own, as nested lists or a tensor's JSON.
func (e *Encoder) recall(view value.Value) (value.Value, error) {
	members := e.machine.Arena.Members(len(memoryNames))[:0]
	for i, name := range memoryNames {
		at := find(e.manifest.outputs, name)
		if at < 0 {
			continue
		}
		t := &e.memory[i]
		if arena := &e.machine.Arena; t.DType != 0 {
			// A copy, since keep overwrites the memory while this turn's tensors are still in use.
			t = arena.Tensor(t.DType, append(arena.Ints(len(t.Shape))[:0], t.Shape...), append(arena.Data(t.DType, t.Len())[:0], t.Data...))
		} else {
			given, _ := view.Get(name)
			if given.Kind() == value.Null {
				continue
			}
			var err error
			if t, err = e.machine.Tensor(given, e.manifest.outputs[at].DType); err != nil {
				return view, refuse(inference.AdapterInvalid, "the view's %q: %v", name, err)
			}
		}
		members = append(members, value.Member{Key: value.OfString(name), Value: value.OfTensor(t)})
	}
	return e.machine.Arena.With(view, members), nil
}

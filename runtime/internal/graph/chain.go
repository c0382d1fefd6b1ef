package graph

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/field"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// maxChain is the most nodes that one step of a field takes in.
const maxChain = 8

// chain is elementwise work that has no step yet, so that its reader may add to it.
type chain struct {
	field.Chain
	// decodes is the 8-bit type that the last function dequantises, if it does.
	decodes tensor.DType
}

func (ch chain) then(f ops.Lanewise, operands ...*field.View) chain {
	ch.Funcs, ch.Views, ch.decodes = append(ch.Funcs, f), append(ch.Views, operands...), 0
	return ch
}

func chainFrom(v *field.View) chain { return chain{Chain: field.Chain{Views: []*field.View{v}}} }

// chainOf returns t for a reader of that shape. If it has no other, the chain
// takes in up to so many of the nodes that lead to t.
func (l *lowering) chainOf(t *tensor.Tensor, shape []int, nodes int) chain {
	v := l.values[t]
	if v == nil || v.tried || nodes == 0 || !field.Holds(t) || !slices.Equal(t.Shape, shape) {
		return chainFrom(l.viewOf(t))
	}
	if _, scaled := v.call.Form.(ops.Scaled); scaled && t.DType == tensor.F32 && v.uses > 1 {
		nodes = 1 // each reader dequantises for itself, which costs less than a store
	} else if v.uses > 1 {
		return chainFrom(l.viewOf(t))
	}
	if ch, ok := l.link(v, shape, nodes-1); ok {
		return ch
	}
	return chainFrom(l.viewOf(t))
}

// link returns the chain that ends in v's node, if that can be part of one.
func (l *lowering) link(v *value, shape []int, nodes int) (chain, bool) {
	switch form := v.call.Form.(type) {
	case *ops.Convolution:
		if form.Input != nil && form.Packed() != nil {
			return l.convolveIntegers(form), true
		}
	case ops.Lanewise:
		if v.convolved {
			return l.lanewise(v.in, form, shape, nodes), true
		}
	case ops.Scaled:
		return l.scaled(v.in[0], ops.Lanewise(form), shape, nodes), true
	case ops.Requantized:
		return l.requantized(form, shape, nodes), true
	case ops.Ranged:
		if v.convolved {
			l.plainOf(form.Scale)
			ch := chainFrom(l.viewOf(v.in[0])).then(form.Encoding)
			ch.Reads = v.call.Out[1:]
			return ch, true
		}
	case ops.Remap:
		if source := v.in[0]; field.Holds(source) && field.Rearranges(shape, form[v.output]) {
			ch := l.chainOf(source, source.Shape, nodes)
			ch.Chain = l.fields.Rearrange(ch.Chain, source.Shape, shape, form[v.output])
			return ch, true
		}
	}
	return chain{}, false
}

func (l *lowering) lanewise(in []*tensor.Tensor, f ops.Lanewise, shape []int, nodes int) chain {
	if f.Binary {
		ch := l.chainOf(in[0], shape, nodes)
		if last := len(ch.Funcs) - 1; f.Func == kernel.Mul && last >= 0 && ch.Funcs[last].Func == kernel.FromInt && ch.Funcs[last].Params.P == 1 {
			ch.Funcs, f.Func = ch.Funcs[:last], kernel.Rescale
		}
		return ch.then(f, l.viewOf(in[1]))
	}
	if source := l.values[in[0]]; f.Func == kernel.Relu && source.uses == 1 {
		if view := l.convolve(source, true); view != nil {
			return chainFrom(view)
		}
	}
	return l.chainOf(in[0], shape, nodes).then(f)
}

// scaled quantises or dequantises. Quantising what was just dequantised often gives it back.
func (l *lowering) scaled(in *tensor.Tensor, f ops.Lanewise, shape []int, nodes int) chain {
	ch := l.chainOf(in, shape, nodes)
	if last := len(ch.Funcs) - 1; ch.decodes != 0 && ops.Undoes(f, ch.Funcs[last], ch.decodes) {
		ch.Funcs, ch.decodes = ch.Funcs[:last], 0
		return ch
	}
	if ch = ch.then(f); in.DType != tensor.F32 {
		ch.decodes = in.DType
	}
	return ch
}

func (l *lowering) requantized(form ops.Requantized, shape []int, nodes int) chain {
	ch := l.chainOf(form.Inputs[0], shape, nodes).then(form.Before[0])
	if !form.Inner.Binary {
		return ch.then(form.Inner).then(form.After)
	}
	second := l.chainOf(form.Inputs[1], shape, nodes).then(form.Before[1])
	return ch.then(form.Inner, l.fields.Lanewise(second.Chain, shape)).then(form.After)
}

func (l *lowering) convolveIntegers(form *ops.Convolution) chain {
	l.plainOf(form.Zero)
	words := l.fields.Words(l.chainOf(form.Input, form.Input.Shape, maxChain).Chain, form)
	ch := chainFrom(l.fields.Convolve(words, form, false))
	if form.Finish != nil {
		finish := form.Finish()
		ch.Funcs, ch.Views = finish.Funcs, append(ch.Views, l.viewsOf(finish.Operands)...)
	}
	return ch
}

// fit finds a DynamicQuantizeLinear's scale and zero point in its input's field, if it has one.
func (l *lowering) fit(v *value) bool {
	form, ok := v.call.Form.(ops.Ranged)
	if !ok || v.output == 0 || !l.values[v.call.Out[0]].convolved || l.viewOf(v.in[0]) == nil {
		return false
	}
	l.fields.Fit(l.viewOf(v.in[0]), form)
	l.values[form.Scale].plain, l.values[form.Zero].plain = true, true
	return true
}

package graph

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/field"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	// A plan's arena may take twice the memory that is charged, and this much.
	spareArenaBytes = 16 << 20
	// maxBuffers keeps placing them quick.
	maxBuffers = 1 << 14
	// bytesPerNode is about what a prepared call holds.
	bytesPerNode = 1 << 10
)

// lowering turns a trace into steps. It works back from what is needed, so the
// rest is never run. A tensor can be had in two ways: plain, or as a field's view.
type lowering struct {
	*plan
	values  map[*tensor.Tensor]*value
	buffers map[*tensor.Tensor]*buffer
}

// value is a tensor that is still to be computed.
type value struct {
	node   *node
	call   *ops.Call
	in     []*tensor.Tensor
	output int
	uses   int
	// convolved says that it comes from a convolution through operators that fields have.
	convolved   bool
	plain       bool
	view        *field.View
	tried, fits bool
}

func lower(g *Graph, t *trace, need Need) *plan {
	l := &lowering{plan: &plan{usage: t.usage}, values: map[*tensor.Tensor]*value{}, buffers: map[*tensor.Tensor]*buffer{}}
	l.fields = field.NewProgram(g.kernels, maxPlanBytes, func(s field.Step) {
		l.add(step{run: func() error { s.Run(); return nil }, reads: s.Reads, writes: s.Writes, export: s.Export})
	})
	for _, in := range t.tensors[:len(g.Inputs)] {
		l.buffers[in] = &buffer{tensors: []*tensor.Tensor{in}, first: absent}
		l.inputs = append(l.inputs, l.buffers[in])
	}
	l.survey(g, t)
	// What can fail runs whatever is needed, and in the file's order.
	for _, p := range t.calls {
		if p.call.Fallible {
			l.plainOf(p.call.Out[0])
		}
	}
	for i, number := range g.results {
		l.output(t.tensors[number], need.of(i))
	}
	for i, out := range l.outputs {
		if b := l.buffers[out]; b != nil && l.extents[i] != nothing {
			b.last, b.whole = len(l.steps), b.whole || l.extents[i] == everything
		}
	}
	l.narrowExports()
	if len(l.plan.buffers) <= maxBuffers {
		l.place()
	}
	if len(l.plan.buffers) > maxBuffers || int64(l.arenaBytes) > 2*t.usage.MemoryBytes+spareArenaBytes {
		return &plan{usage: t.usage, eager: true, heldBytes: bytesPerNode}
	}
	l.heldBytes = int(t.held) + l.fields.Bytes() + bytesPerNode*(1+max(len(g.nodes), len(t.calls)))
	return l.plan
}

func (l *lowering) survey(g *Graph, t *trace) {
	for _, p := range t.calls {
		n, call := p.node, p.call
		_, convolved := call.Form.(*ops.Convolution)
		in := n.inputs(t.tensors)
		for k, source := range in {
			if k >= len(call.In) || call.In[k] == nil {
				in[k] = nil
			} else if v := l.values[source]; v != nil {
				v.uses++
				convolved = convolved || v.convolved && call.Form != nil
			}
		}
		for output, out := range call.Out {
			l.values[out] = &value{node: n, call: call, in: in, output: output, convolved: convolved && field.Holds(out)}
		}
	}
	for _, number := range g.results {
		if v := l.values[t.tensors[number]]; v != nil {
			v.uses++
		}
	}
	l.forgetUnread(t.calls)
}

// forgetUnread takes back the uses by nodes that never run, since nothing reads their results.
func (l *lowering) forgetUnread(calls []pending) {
	for _, p := range slices.Backward(calls) {
		if p.call.Fallible || slices.ContainsFunc(p.call.Out, func(t *tensor.Tensor) bool { return l.values[t].uses > 0 }) {
			continue
		}
		for _, source := range l.values[p.call.Out[0]].in {
			if v := l.values[source]; v != nil {
				v.uses--
			}
		}
	}
}

func (l *lowering) output(out *tensor.Tensor, e extent) {
	if e == someCells && (len(out.Shape) != 4 || out.Shape[0] != 1) {
		e = everything
	}
	if e == someCells {
		l.rows, l.cols = out.Shape[2], out.Shape[3]
	}
	if e != nothing {
		// An output's NaNs are rewritten, so it must not be a constant or an input.
		if l.plainOf(out); l.buffers[out] == nil || l.buffers[out].first == absent {
			from, to := out, &tensor.Tensor{DType: out.DType, Shape: out.Shape}
			l.add(step{run: func() error { copy(to.Data, from.Data); return nil }, reads: []*tensor.Tensor{from}, writes: []*tensor.Tensor{to}})
			out = to
		}
	}
	l.outputs, l.extents = append(l.outputs, out), append(l.extents, e)
}

// add appends a step, and gives what it writes a buffer.
func (l *lowering) add(s step) {
	now := len(l.steps)
	for _, t := range s.reads {
		if b := l.buffers[t]; b != nil {
			b.last = now
		}
	}
	for _, t := range s.writes {
		l.buffers[t] = &buffer{tensors: []*tensor.Tensor{t}, size: sizeOf(t), first: now, last: now}
		l.plan.buffers = append(l.plan.buffers, l.buffers[t])
	}
	l.steps = append(l.steps, s)
}

// plainOf sees to it that t is computed in row-major order.
func (l *lowering) plainOf(t *tensor.Tensor) {
	v := l.values[t]
	if v == nil || v.plain || l.fit(v) {
		return
	}
	if v.convolved && l.fused(t) {
		v.plain = true
		l.fields.Export(v.view, t)
		return
	}
	in := slices.Clip(v.in)
	for _, source := range in {
		l.plainOf(source)
	}
	if _, ok := v.call.Form.(ops.Reshaped); ok && l.buffers[in[0]] != nil {
		b := l.buffers[in[0]]
		v.plain, l.buffers[t], b.tensors = true, b, append(b.tensors, t)
		return
	}
	writes := slices.Clone(v.call.Temps)
	for _, out := range v.call.Out {
		// Another output of the node may have been exported already.
		if other := l.values[out]; other.plain {
			in = append(in, out)
		} else {
			other.plain, writes = true, append(writes, out)
		}
	}
	l.add(step{reads: in, writes: writes, cellwise: v.call.Cellwise, run: func() error {
		if err := v.call.Run(); err != nil {
			return v.node.fail(err)
		}
		return nil
	}})
}

// viewOf returns t as a field, or nil.
func (l *lowering) viewOf(t *tensor.Tensor) *field.View {
	if l.values[t] == nil {
		l.values[t] = &value{plain: true, tried: true}
	}
	v := l.values[t]
	if !l.fused(t) && v.view == nil && field.Imports(t) {
		l.plainOf(t)
		v.view = l.fields.Import(t)
	}
	return v.view
}

// fused reports whether t's own node can give it as a view.
func (l *lowering) fused(t *tensor.Tensor) bool {
	v := l.values[t]
	if !v.tried {
		if v.tried = true; field.Holds(t) {
			v.view = l.fuse(v, t.Shape)
		}
		v.fits = v.view != nil
	}
	return v.fits
}

func (l *lowering) fuse(v *value, shape []int) *field.View {
	// A store of a rearranged chain would copy cells that a view finds in place.
	if _, moves := v.call.Form.(ops.Remap); !moves {
		if ch, ok := l.link(v, shape, maxChain); ok {
			return l.fields.Lanewise(ch.Chain, shape)
		}
	}
	in := v.in
	switch form := v.call.Form.(type) {
	case ops.Widened:
		return l.viewOf(in[0])
	case ops.Reshaped:
		if slices.Equal(in[0].Shape, shape) && in[0].DType == v.call.Out[0].DType {
			return l.viewOf(in[0])
		}
	case ops.Remap:
		if field.Holds(in[0]) && (form[v.output][0] == nil || form[v.output][0](0) == 0) {
			return l.fields.Remap(l.viewOf(in[0]), shape, form[v.output])
		}
	case ops.Join:
		return l.fields.Join(l.viewsOf(in), form.Axis)
	case *ops.Convolution:
		return l.convolve(v, false)
	case ops.Pool:
		if v.convolved && in[0].DType != tensor.I32 {
			return l.fields.Pool(l.viewOf(in[0]), form)
		}
	}
	return nil
}

func (l *lowering) viewsOf(ts []*tensor.Tensor) (views []*field.View) {
	for _, t := range ts {
		views = append(views, l.viewOf(t))
	}
	return views
}

func (l *lowering) convolve(v *value, relu bool) *field.View {
	form, ok := v.call.Form.(*ops.Convolution)
	if !ok || form.Input != nil || form.Packed() == nil {
		return nil
	}
	return l.fields.Convolve(l.viewOf(v.in[0]), form, relu)
}

// narrowExports finds the exports that reach the outputs only through cellwise
// steps, such as a mask over the scores, and so are read only at the cells needed.
func (l *lowering) narrowExports() {
	aligned := func(t *tensor.Tensor) bool {
		n := len(t.Shape)
		return l.rows > 0 && n >= 2 && t.Shape[n-2] == l.rows && t.Shape[n-1] == l.cols
	}
	partly := func(t *tensor.Tensor) bool { return aligned(t) && !l.buffers[t].whole }
	for _, s := range slices.Backward(l.steps) {
		if s.export != nil {
			s.export.Sparse = partly(s.writes[len(s.writes)-1])
		}
		passes := s.cellwise && partly(s.writes[len(s.writes)-1])
		for _, t := range s.reads {
			if b := l.buffers[t]; b != nil && (!passes || !aligned(t)) {
				b.whole = true
			}
		}
	}
}

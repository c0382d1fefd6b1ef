package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Convolution is Groups filters, each over its share of the channels. A depthwise
// filter is one group. Its taps are the window's positions in row-major order.
type Convolution struct {
	*Window
	kernel.Filter
	Groups int
	// One of integers reads Input less Zero, and its i32 sums go through Finish, unless that is nil.
	Input, Zero *tensor.Tensor
	Finish      func() Chain

	sums    *tensor.Tensor
	env     *Env
	filters filters
}

// Packed returns the groups' weights one after another, or nil if they are not kept.
func (v *Convolution) Packed() []float32 { return v.env.kept(v.filters) }

// GroupChannels is the number of input channels that one group reads.
func (v *Convolution) GroupChannels() int {
	if v.Depthwise {
		return v.Outputs
	}
	return v.Channels * max(1, v.Terms)
}

func conv(c *Call)          { c.convolve(false) }
func convTranspose(c *Call) { c.convolve(true) }

func (c *Call) convolve(transposed bool) {
	in, weights, bias := c.In[0], c.In[1], c.optional(2)
	dtype := floatType(c.In...)
	v, shape := c.convolution(in, weights, transposed)
	needLength(shape[1], bias)
	out := c.output(dtype, shape...)
	c.charge(multiplyAddPrice(dtype), out.Len(), v.Filter.Taps, v.Channels)
	if dtype == tensor.F64 {
		c.surcharge(surchargeRow, in.Shape[0], weights.Len(), v.Window[0].Out, v.Window[1].Out)
		c.then(func() { v.runWide(out, in, weights, bias) })
		return
	}
	v.mergeDepthwise()
	v.filters = filters{Filter: v.Filter, weights: weights, bias: bias, count: v.Groups}
	c.runConvolution(v, out, in)
	c.Form = v
}

// convolution checks the shapes and charges for reading them. It returns the output's shape too.
func (c *Call) convolution(in, weights *tensor.Tensor, transposed bool) (*Convolution, []int) {
	groups := c.int("group", 1)
	needRank(weights, 3, 5)
	if sizes := c.ints("kernel_shape"); sizes != nil && !slices.Equal(sizes, weights.Shape[2:]) {
		refuse("kernel_shape %v is not that of the weights %v", sizes, weights)
	}
	w, spatial := c.window(weights.Shape[2:], transposed)
	if groups < 1 || weights.Shape[0]%groups != 0 {
		refuse("weights %v do not make %d groups", weights, groups)
	}
	f := kernel.Filter{Outputs: weights.Shape[0] / groups, Channels: weights.Shape[1], Taps: w.Taps(), TapStep: 1}
	f.OutputStep, f.ChannelStep = f.Channels*f.Taps, f.Taps
	if transposed {
		f.Outputs, f.Channels, f.OutputStep, f.ChannelStep = f.Channels, f.Outputs, f.ChannelStep, f.OutputStep
	}
	if f.Channels*groups != in.Shape[1] {
		refuse("weights %v in %d groups take %d channels, but the input is %v", weights, groups, f.Channels*groups, in)
	}
	c.charge(priceSlow, in.Shape[0], groups)
	c.charge(priceElement, in.Len()+weights.Len())
	return &Convolution{Window: w, Filter: f, Groups: groups, env: c.env}, slices.Concat([]int{in.Shape[0], f.Outputs * groups}, spatial)
}

// mergeDepthwise makes one filter of groups that each have one channel and one output.
func (v *Convolution) mergeDepthwise() {
	if v.Groups > 1 && v.Channels == 1 && v.Outputs == 1 {
		v.Outputs, v.Depthwise, v.Groups = v.Groups, true, 1
	}
}

// runConvolution adds the step that convolves floats. For a filter of integers they are whole numbers.
func (c *Call) runConvolution(v *Convolution, out, in *tensor.Tensor) {
	w := v.Window
	c.surchargeWindows(w, in.Shape[0]*v.Groups)
	r := &convRun{
		Convolution: v, in: in, out: out,
		source:  c.temp(tensor.F32, (w[0].In*w[1].In+1)*(w[2].In+1)*v.GroupChannels()+kernel.Slack),
		result:  c.temp(tensor.F32, tensor.Product(out.Shape[2:])*v.Outputs+kernel.Slack),
		weights: c.temp(tensor.F32, v.PackedLen()),
		rows:    c.temp(tensor.I32, w[0].Size, w[1].Size, w[0].Out, w[1].Out),
		cols:    c.temp(tensor.I32, w[2].Size, w[2].Out),
	}
	c.then(r.run)
}

// surchargeWindows counts what a convolution does whatever its channels: it makes
// two tables, and in each pass turns every row and visits every window's positions.
func (c *Call) surchargeWindows(w *Window, passes int) {
	c.surcharge(surchargeRow, w[0].Size, w[1].Size, w[0].Out, w[1].Out)
	c.surcharge(surchargeRow, w[2].Size, w[2].Out)
	c.surcharge(surchargeRow, passes, w[0].In, w[1].In)
	c.surcharge(surchargeElement, passes, w.Taps())
	c.surcharge(surchargeTap, passes, w.Taps(), w[0].Out, w[1].Out, w[2].Out)
}

func multiplyAddPrice(dtype tensor.DType) int {
	if dtype == tensor.F32 {
		return priceMultiplyAdd
	}
	return priceWindow
}

// convRun convolves a group at a time: it turns the channels to lie side by side
// in source, with a row and a column of zeros for padding, and turns result back.
type convRun struct {
	*Convolution
	in, out                             *tensor.Tensor
	source, result, weights, rows, cols *tensor.Tensor
}

func (r *convRun) run() {
	w, set, channels := r.Window, r.env.Kernels, r.GroupChannels()
	inRows, inCols, outRows, outCols := w[0].In*w[1].In, w[2].In, w[0].Out*w[1].Out, w[2].Out
	source, rowStep := tensor.View[float32](r.source), (inCols+1)*channels
	job := &r.env.job
	*job = kernel.Job{
		Taps: r.taps(job.Taps[:0], channels/max(1, r.Terms)), Outputs: r.Outputs, Depthwise: r.Depthwise, Integer: r.Terms > 0,
		Out: tensor.View[float32](r.result), RowStep: outCols * r.Outputs, ColStep: r.Outputs,
	}
	for i := range r.in.Shape[0] * r.Groups {
		planes := tensor.View[float32](r.in)[i*channels*inRows*inCols:]
		for row := range inRows {
			set.Interleave(source[row*rowStep:], planes[row*inCols:], channels, inRows*inCols, inCols)
			clear(source[row*rowStep+inCols*channels:][:channels])
		}
		if clear(source[inRows*rowStep:]); job.Integer {
			set.Words(source, source, 0, r.Terms)
		}
		if i == 0 || r.Groups > 1 {
			job.Weights = r.env.packed(r.filters, r.Packed(), i%r.Groups, r.weights)
		}
		r.env.convolveAll(outRows, outCols)
		n := outRows * outCols
		set.Deinterleave(tensor.View[float32](r.out)[i*r.Outputs*n:], job.Out, r.Outputs, n, n)
	}
	r.env.endJob()
}

// endJob lets go of the current job's buffers.
func (e *Env) endJob() {
	clear(e.job.Taps)
	e.job = kernel.Job{Taps: e.job.Taps}
}

// convolveAll runs the current job on every cell.
func (e *Env) convolveAll(rows, cols int) {
	e.job.Guard = e.Guard
	cells := e.cells[:0]
	for row := range int32(rows) {
		for col := range int32(cols) {
			if cells = append(cells, kernel.Cell{Row: row, Col: col}); len(cells) == cap(cells) {
				e.Kernels.Convolve(&e.job, cells)
				cells = cells[:0]
			}
		}
	}
	e.Kernels.Convolve(&e.job, cells)
}

// taps fills the tables of offsets, with depth and rows together as rows, for cells of so many words.
func (r *convRun) taps(taps []kernel.Tap, words int) []kernel.Tap {
	w, cols := r.Window, tensor.View[int32](r.cols)
	for i := range cols {
		col := w[2].Source(i%w[2].Out, i/w[2].Out)
		if col < 0 {
			col = w[2].In
		}
		cols[i] = int32(col * words)
	}
	for k := range w[0].Size * w[1].Size {
		rows := tensor.View[int32](r.rows)[k*w[0].Out*w[1].Out:][:w[0].Out*w[1].Out]
		for i := range rows {
			z, y := w[0].Source(i/w[1].Out, k/w[1].Size), w[1].Source(i%w[1].Out, k%w[1].Size)
			if z < 0 || y < 0 {
				z, y = w[0].In, 0
			}
			rows[i] = int32((z*w[1].In + y) * (w[2].In + 1) * words)
		}
		for kx := range w[2].Size {
			taps = append(taps, kernel.Tap{X: tensor.View[float32](r.source), Rows: rows, Cols: cols[kx*w[2].Out:], Channels: r.Channels})
		}
	}
	return taps
}

// runWide convolves f64s, plainly.
func (v *Convolution) runWide(out, in, weights, bias *tensor.Tensor) {
	w, dst := v.Window, tensor.View[float64](out)
	inCells, outCells := tensor.Product(in.Shape[2:]), tensor.Product(out.Shape[2:])
	for plane := range len(dst) / outCells {
		sums, output := dst[plane*outCells:][:outCells], plane%out.Shape[1]
		if clear(sums); bias != nil {
			fill(tensor.Bytes(sums), bias.Data[8*output:][:8])
		}
		filter := tensor.View[float64](weights)[output/v.Outputs*v.Outputs*v.Channels*w.Taps()+output%v.Outputs*v.OutputStep:]
		for channel := range v.Channels {
			src := tensor.View[float64](in)[(plane/v.Outputs*v.Channels+channel)*inCells:]
			for tap := range w.Taps() {
				weight, kx := filter[channel*v.ChannelStep+tap], tap%w[2].Size
				v.env.Guard.Did(outCells * priceWindow)
				for row := range w[0].Out * w[1].Out {
					z, y := w[0].Source(row/w[1].Out, tap/w[2].Size/w[1].Size), w[1].Source(row%w[1].Out, tap/w[2].Size%w[1].Size)
					for col := 0; col < w[2].Out && z >= 0 && y >= 0; col++ {
						if x := w[2].Source(col, kx); x >= 0 {
							sums[row*w[2].Out+col] = math.FMA(src[(z*w[1].In+y)*w[2].In+x], weight, sums[row*w[2].Out+col])
						}
					}
				}
			}
		}
	}
}

package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// maxWindow bounds the positions of a convolution's or pool's window.
const maxWindow = 1 << 16

// Axis is how a window slides along one axis.
type Axis struct {
	In, Out, Size    int
	Stride, Dilation int
	Before, After    int
	transposed       bool
}

// Source returns the input that position k of an output's window reads, or -1 for padding.
func (a Axis) Source(out, k int) int {
	i := out*a.Stride + k*a.Dilation - a.Before
	if a.transposed {
		if i = out + a.Before - k*a.Dilation; i%a.Stride != 0 {
			return -1
		}
		i /= a.Stride
	}
	if i < 0 || i >= a.In {
		return -1
	}
	return i
}

func (a Axis) span() int { return (a.Size-1)*a.Dilation + 1 }

// Window has depth, rows and columns. A tensor with fewer has the last of them.
type Window [3]Axis

// Taps is the number of positions in the window.
func (w *Window) Taps() int { return w[0].Size * w[1].Size * w[2].Size }

// perAxis returns a list attribute of n entries.
func (c *Call) perAxis(name string, n, otherwise, least int) []int {
	list := c.ints(name)
	if list == nil {
		return slices.Repeat([]int{otherwise}, n)
	}
	if len(list) != n || slices.Min(list) < least || slices.Max(list) > 1<<24 {
		refuse("attribute %q cannot be %v here", name, list)
	}
	return list
}

// window reads the attributes for sliding over the first input, and returns
// the output's spatial shape too.
func (c *Call) window(sizes []int, transposed bool) (*Window, []int) {
	in := c.In[0]
	needRank(in, 3, 5)
	n := len(in.Shape) - 2
	if taps, ok := tensor.Count(sizes); len(sizes) != n || !ok || taps < 1 || taps > maxWindow {
		refuse("a window of %v cannot slide over %v; it may have 1 to %d positions", sizes, in, maxWindow)
	}
	if tensor.Product(in.Shape[1:]) == 0 {
		refuse("%v is empty", in)
	}
	strides, dilations, pads := c.perAxis("strides", n, 1, 1), c.perAxis("dilations", n, 1, 1), c.perAxis("pads", 2*n, 0, 0)
	auto := c.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", "")
	extras, wanted := c.perAxis("output_padding", n, 0, 0), c.perAxis("output_shape", n, 0, 1)

	single := Axis{In: 1, Out: 1, Size: 1, Stride: 1, Dilation: 1}
	w, shape := &Window{single, single, single}, make([]int, n)
	for i := range n {
		a := Axis{In: in.Shape[2+i], Size: sizes[i], Stride: strides[i], Dilation: dilations[i], transposed: transposed}
		if auto == "NOTSET" || auto == "" {
			a.Before, a.After = pads[i], pads[n+i]
		}
		if transposed {
			a.spread(auto, extras[i], wanted[i])
		} else {
			a.slide(auto, c.flag("ceil_mode"))
		}
		if a.Out < 1 {
			refuse("a window of %v does not fit %v", sizes, in)
		}
		w[3-n+i], shape[i] = a, a.Out
	}
	return w, shape
}

// share splits padding between the two ends.
func (a *Axis) share(total int, auto string) {
	a.Before, a.After = total-total>>1, total>>1
	if auto == "SAME_UPPER" {
		a.Before, a.After = a.After, a.Before
	}
}

func (a *Axis) slide(auto string, ceil bool) {
	if auto == "SAME_UPPER" || auto == "SAME_LOWER" {
		a.Out = (a.In + a.Stride - 1) / a.Stride
		a.share(max(0, (a.Out-1)*a.Stride+a.span()-a.In), auto)
		return
	}
	room := a.In + a.Before + a.After - a.span()
	if ceil {
		room += a.Stride - 1
	}
	if room >= 0 {
		a.Out = room/a.Stride + 1
	}
	if ceil && (a.Out-1)*a.Stride >= a.In+a.Before {
		a.Out-- // no window starts in the padding after the input
	}
}

func (a *Axis) spread(auto string, extra, wanted int) {
	full := (a.In-1)*a.Stride + extra + a.span()
	if wanted == 0 && (auto == "SAME_UPPER" || auto == "SAME_LOWER") {
		wanted = a.In * a.Stride
	}
	if a.Out = full - a.Before - a.After; wanted > 0 {
		a.Out = wanted
		a.share(max(0, full-wanted), auto)
	}
}

package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// plain prepares a function that is computed in float64, at an extra price.
func (c *Call) plain(price int, f func(float64) float64) {
	out := c.broadcastOutput(floatType(c.In[0]))
	c.charge(price, out.Len())
	c.surcharge(surchargeElement, out.Len())
	if price > 0 {
		c.surchargeIfWide(out)
	}
	c.apply(inFloat64(out.DType, f), out, c.In[0])
}

// inFloat64 returns f as a loop over f32 or f64.
func inFloat64(dtype tensor.DType, f func(float64) float64) loop {
	if dtype == tensor.F64 {
		return each(f)
	}
	return each(func(x float32) float32 { return float32(f(float64(x))) })
}

// slow is an operator that costs so many times as much as Log.
func slow(times int, f func(float64) float64) func(*Call) {
	return func(c *Call) { c.plain(times*priceSlow, f) }
}

// lanewise prepares a function that has a kernel for f32, and is wide for f64.
func (c *Call) lanewise(price int, f kernel.Func, p kernel.Params, wide func(float64) float64) {
	if c.In[0].DType != tensor.F32 {
		c.plain(price*priceSlow/priceSmooth, wide)
		return
	}
	out := c.broadcastOutput(tensor.F32)
	c.charge(price, out.Len())
	c.apply(c.kernelLoop(f, p), out, c.In[0])
	c.Form = Lanewise{Func: f, Params: p}
}

func (c *Call) smooth(f kernel.Func, wide func(float64) float64) {
	c.lanewise(priceSmooth, f, kernel.Params{}, wide)
}

// smoothInPlace adds a step that applies such a function to t, at the function's own price.
func (c *Call) smoothInPlace(t *tensor.Tensor, f kernel.Func, wide func(float64) float64) {
	if t.DType == tensor.F32 {
		c.charge(priceSmooth, t.Len())
		c.apply(c.kernelLoop(f, kernel.Params{}), t, t)
		return
	}
	c.charge(priceSlow, t.Len())
	c.surchargeIfWide(t)
	c.apply(each(wide), t, t)
}

func round(c *Call)    { c.plain(0, math.RoundToEven) }
func softsign(c *Call) { c.plain(0, softSign) }
func ceil(c *Call)     { c.plain(0, math.Ceil) }
func floor(c *Call)    { c.plain(0, math.Floor) }
func log(c *Call)      { c.plain(priceSlow, kernel.Log64) }
func softplus(c *Call) { c.plain(priceSlow, kernel.Softplus) }
func exp(c *Call)      { c.smooth(kernel.Exp, kernel.Exp64) }
func tanh(c *Call)     { c.smooth(kernel.Tanh, kernel.Tanh64) }
func erf(c *Call)      { c.smooth(kernel.Erf, kernel.Erf64) }
func sigmoid(c *Call)  { c.smooth(kernel.Sigmoid, logistic) }
func sqrt(c *Call)     { c.lanewise(0, kernel.Sqrt, kernel.Params{}, math.Sqrt) }

func logistic(x float64) float64 { return 1 / (1 + kernel.Exp64(-x)) }

func softSign(x float64) float64 { return x / (1 + math.Abs(x)) }

func reciprocal(c *Call) {
	c.lanewise(0, kernel.Reciprocal, kernel.Params{}, func(x float64) float64 { return 1 / x })
}

func mish(c *Call) {
	c.plain(priceSlow, func(x float64) float64 {
		// tanh(ln(1+e)) is n/(n+2), where n is e(e+2).
		e := kernel.Exp64(min(x, 40))
		n := float64(e * (e + 2))
		return x * (n / (n + 2))
	})
}

func gelu(c *Call) {
	if c.choice("approximate", "none", "tanh") == "tanh" {
		c.smooth(kernel.GeluTanh, func(x float64) float64 {
			return x * logistic(float64(2*math.Sqrt2/math.SqrtPi*x*math.FMA(x*x, 0.044715, 1)))
		})
		return
	}
	c.smooth(kernel.Gelu, func(x float64) float64 { return x / 2 * (1 + kernel.Erf64(x/math.Sqrt2)) })
}

func elu(c *Call) { c.exponentialUnit(c.float("alpha", 1), 1) }

func selu(c *Call) {
	c.exponentialUnit(c.float("alpha", 1.67326319217681884765625), c.float("gamma", 1.05070102214813232421875))
}

func (c *Call) exponentialUnit(alpha, gamma float32) {
	c.plain(priceSlow, func(x float64) float64 {
		if x < 0 {
			x = float64(alpha) * kernel.Expm1(x)
		}
		return float64(gamma) * x
	})
}

func celu(c *Call) {
	alpha := float64(c.float("alpha", 1))
	c.plain(priceSlow, func(x float64) float64 {
		if x < 0 {
			return alpha * kernel.Expm1(x/alpha)
		}
		return x
	})
}

func swish(c *Call) {
	in := c.In[0]
	out := c.broadcastOutput(floatType(in))
	c.applyFunction(multiply, out, in, scalar(in.DType, float64(c.float("alpha", 1))))
	c.smoothInPlace(out, kernel.Sigmoid, logistic)
	c.applyFunction(multiply, out, out, in)
}

func thresholdedRelu(c *Call) { c.plain(0, above(c.float("alpha", 1))) }

// above returns the function that is zero up to a threshold.
func above(threshold float32) func(float64) float64 {
	return func(x float64) float64 {
		if x <= float64(threshold) {
			return 0
		}
		return x
	}
}

func shrink(c *Call) {
	bias, limit := float64(c.float("bias", 0)), float64(c.float("lambd", 0.5))
	c.plain(0, func(x float64) float64 {
		switch {
		case x < -limit:
			return x + bias
		case x > limit:
			return x - bias
		}
		return 0
	})
}

// dropout changes nothing, as at inference. Its mask keeps every element.
func dropout(c *Call) {
	if training := c.floatsIn(2); training != nil && training[0] != 0 && !slices.Equal(c.floatsIn(1), []float64{0}) {
		refuse("it is in training mode; export the model in evaluation mode")
	}
	identity(c)
	if c.wants(1) {
		mask := c.output(tensor.Bool, c.In[0].Shape...)
		c.then(func() { fill(mask.Data, []byte{1}) })
		c.Form = nil
	}
}

func leakyRelu(c *Call) {
	alpha := c.float("alpha", 0.01)
	c.lanewise(0, kernel.LeakyRelu, kernel.Params{P: alpha}, func(x float64) float64 { return leaked(x, float64(alpha)) })
}

func ramp(x, slope, offset float64) float64 { return max(0, min(1, math.FMA(x, slope, offset))) }

func hardSigmoid(c *Call) {
	p := kernel.Params{P: c.float("alpha", 0.2), Q: c.float("beta", 0.5)}
	c.lanewise(0, kernel.HardSigmoid, p, func(x float64) float64 { return ramp(x, float64(p.P), float64(p.Q)) })
}

func hardSwish(c *Call) {
	c.lanewise(0, kernel.HardSwish, kernel.Params{}, func(x float64) float64 { return x * ramp(x, 1./6, 0.5) })
}

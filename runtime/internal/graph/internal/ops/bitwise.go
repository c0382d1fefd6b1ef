package ops

import "github.com/rung-ladder/rung/runtime/internal/tensor"

var bitLoops = map[tensor.DType]func(function) loop{
	tensor.I8: bitLoop[int8], tensor.I16: bitLoop[int16], tensor.I32: bitLoop[int32], tensor.I64: bitLoop[int64],
	tensor.U8: bitLoop[uint8], tensor.U16: bitLoop[uint16], tensor.U32: bitLoop[uint32], tensor.U64: bitLoop[uint64],
}

// bitLoop takes a negative shift for a very long one.
func bitLoop[T integer](f function) loop {
	switch f {
	case and:
		return eachPair(func(a, b T) T { return a & b })
	case or:
		return eachPair(func(a, b T) T { return a | b })
	case xor:
		return eachPair(func(a, b T) T { return a ^ b })
	case shiftLeft:
		return eachPair(func(a, b T) T { return a << uint64(b) })
	case shiftRight:
		return eachPair(func(a, b T) T { return a >> uint64(b) })
	default:
		return each(func(a T) T { return ^a })
	}
}

func bitwise(f function) func(*Call) {
	return func(c *Call) {
		loopOf := bitLoops[sameType(c.In...)]
		if loopOf == nil {
			refuse("it takes integers, not %v", c.In[0])
		}
		out := c.broadcastOutput(c.In[0].DType)
		c.surcharge(surchargeElement, out.Len())
		c.apply(loopOf(f), out, c.In...)
	}
}

func bitwiseNot(c *Call) { bitwise(negate)(c) }

func bitShift(c *Call) {
	if c.requiredText("direction"); c.choice("direction", "LEFT", "RIGHT") == "LEFT" {
		bitwise(shiftLeft)(c)
	} else {
		bitwise(shiftRight)(c)
	}
}

package kernel

// Func is a function of one or two float32s and up to three parameters. They are
// defined in gen/funcs.go, from which each set's code is generated.
type Func uint8

// Params are a Func's parameters.
type Params struct{ P, Q, R float32 }

// Stride is the number of elements that Map takes at a time. What is left over
// goes one by one.
const Stride = 16

type vectorFunc func(dst, a, b *float32, n int, p, q, r float32)

// Map sets dst[i] to f of a[i] and b[i]. A function of one value ignores b,
// which may be nil. dst may be a or b.
func (s *Set) Map(f Func, p Params, dst, a, b []float32) {
	if b == nil {
		b = a
	}
	a, b = a[:len(dst)], b[:len(dst)]
	done := 0
	for s.funcs != nil && len(dst)-done >= Stride {
		n := min((len(dst)-done)&^(Stride-1), 1<<16)
		s.funcs[f](&dst[done], &a[done], &b[done], n, p.P, p.Q, p.R)
		done += n
	}
	if done < len(dst) {
		funcsPortable[f](dst[done:], a[done:], b[done:], p.P, p.Q, p.R)
	}
}

func choose(condition bool, yes, no float32) float32 {
	if condition {
		return yes
	}
	return no
}

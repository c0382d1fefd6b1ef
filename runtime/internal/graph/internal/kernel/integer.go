package kernel

import (
	"math"
	"unsafe"
)

// converters change the width of n elements, a multiple of Stride.
type converters struct {
	widen  func(dst *float32, src *byte, n int, flip uint32, zero, scale float32)
	narrow func(dst *byte, src *float32, n int)
	pair   func(dst, src *float32, n int, zero float32)
}

// inStrides hands fast as many of n elements as it can take, and returns how many that was.
func (s *Set) inStrides(n int, fast func(from, count int)) (done int) {
	for s.widen != nil && n-done >= Stride {
		count := min((n-done)&^(Stride-1), 1<<16)
		fast(done, count)
		done += count
	}
	return done
}

// Bytes are 8-bit integers.
type Bytes struct {
	Data   []byte
	Signed bool
}

// At returns one of them.
func (b Bytes) At(i int) int { return int(b.Data[i]^b.flip()) - int(b.flip()) }

// flip is the bit that, when changed, adds its own value to each and leaves it unsigned.
func (b Bytes) flip() byte {
	if b.Signed {
		return 0x80
	}
	return 0
}

// Widen sets dst[i] to (src[i] - zero) * scale. zero is a whole number of src's range.
func (s *Set) Widen(dst []float32, src Bytes, zero, scale float32) {
	src.Data = src.Data[:len(dst)]
	done := s.inStrides(len(dst), func(i, n int) {
		s.widen(&dst[i], &src.Data[i], n, uint32(src.flip()), zero+float32(src.flip()), scale)
	})
	for i := done; i < len(dst); i++ {
		dst[i] = (float32(src.At(i)) - zero) * scale
	}
}

// Narrow sets dst[i] to the low byte of src[i], a whole number from -128 to 255.
func (s *Set) Narrow(dst []byte, src []float32) {
	src = src[:len(dst)]
	done := s.inStrides(len(dst), func(i, n int) { s.narrow(&dst[i], &src[i], n) })
	for i := done; i < len(dst); i++ {
		dst[i] = byte(int32(src[i]))
	}
}

// Words makes the input of an integer Job from whole numbers, less zero, that fit
// an int16. It puts terms of them, 1 or 2, in each word. dst may be src.
func (s *Set) Words(dst, src []float32, zero float32, terms int) {
	if terms == 1 {
		// Adding R leaves the number in the low half. The high half meets a weight of zero.
		s.Map(Affine, Params{P: zero, Q: 1, R: 3 << 22}, dst[:len(src)], src, nil)
		return
	}
	halves := halvesOf(dst)[:len(src)]
	done := s.inStrides(len(src), func(i, n int) { s.pair(&dst[i/2], &src[i], n, zero) })
	for i := done; i < len(src); i++ {
		halves[i] = int16(src[i] - zero)
	}
}

func halvesOf(words []float32) []int16 {
	return unsafe.Slice((*int16)(unsafe.Pointer(unsafe.SliceData(words))), 2*len(words))
}

// PackIntegers is Pack for an integer Job. From each weight it takes a zero point:
// zeros has none, one for all, or one for each output. bias holds int32s.
func (s *Set) PackIntegers(dst []float32, f Filter, weights, zeros Bytes, bias []float32) {
	var offsets [blockVectors * Slack]int16
	flip := weights.flip()
	s.eachBlock(dst, f, bias, func(rows []float32, first, used, width int) {
		for i := range used {
			if offsets[i] = int16(flip); len(zeros.Data) > 0 {
				offsets[i] += int16(zeros.At((first + i) % len(zeros.Data)))
			}
		}
		for tap := range f.Taps {
			for channel := range f.Channels * f.Terms {
				from := weights.Data[first*f.OutputStep+tap*f.TapStep+channel*f.ChannelStep:]
				row := halvesOf(rows[(tap*f.Channels+channel>>(f.Terms-1))*width:])[channel&(f.Terms-1):]
				for i, offset := range offsets[:used] {
					row[2*i] = int16(from[i*f.OutputStep]^flip) - offset
				}
			}
		}
	})
}

// addPairs is an integer Job's FMA. x and y each hold two int16s, and z an int32.
func addPairs(x, y, z float32) float32 {
	a, b := int32(math.Float32bits(x)), int32(math.Float32bits(y))
	return math.Float32frombits(math.Float32bits(z) + uint32(int32(int16(a))*int32(int16(b))+(a>>16)*(b>>16)))
}

package wasm

import (
	"fmt"
	"unicode/utf8"
)

// Reader reads the values that modules and components are made of. After its
// first failure it is empty and gives zeros, so a caller checks Err once.
type Reader struct {
	data []byte // from the start of the file, so that errors can give an offset
	at   int
	err  *error // shared with the readers of sections
}

func NewReader(data []byte) *Reader { return &Reader{data: data, err: new(error)} }

func (r *Reader) Err() error { return *r.err }

// More reports whether anything is left to read.
func (r *Reader) More() bool { return r.at < len(r.data) && *r.err == nil }

// Fail records the cause, with the place, unless one is recorded already.
func (r *Reader) Fail(format string, args ...any) {
	if *r.err == nil {
		*r.err = fmt.Errorf("at byte %d: %s", r.at, fmt.Sprintf(format, args...))
	}
	r.at = len(r.data)
}

func (r *Reader) Byte() byte {
	if r.at >= len(r.data) {
		r.Fail("the data ends too soon")
		return 0
	}
	r.at++
	return r.data[r.at-1]
}

func (r *Reader) Bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)-r.at) {
		r.Fail("the data ends too soon")
		return nil
	}
	start := r.at
	r.at += int(n)
	return r.data[start:r.at:r.at]
}

// Rest reads all that is left.
func (r *Reader) Rest() []byte { return r.Bytes(uint32(len(r.data) - r.at)) }

func (r *Reader) U32() uint32 {
	var value uint32
	for shift := 0; ; shift += 7 {
		b := r.Byte()
		if shift == 28 && b > 0x0f {
			r.Fail("a number is too large")
			return 0
		}
		value |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

// Signed reads a signed number of at most that many bits.
func (r *Reader) Signed(bits int) int64 {
	var value int64
	for shift := 0; ; shift += 7 {
		b := r.Byte()
		group := int64(int8(b<<1) >> 1)
		if left := bits - shift; left <= 7 && (b >= 0x80 || group>>(left-1) != group>>7) {
			r.Fail("a number is too large")
			return 0
		}
		if b < 0x80 {
			return value | group<<shift
		}
		value |= int64(b&0x7f) << shift
	}
}

func (r *Reader) Name() string {
	name := r.Bytes(r.U32())
	if !utf8.Valid(name) {
		r.Fail("a name is not UTF-8")
	}
	return string(name)
}

// Each reads the length of a list, and calls read for each of its items.
func (r *Reader) Each(what string, most int, read func()) {
	count := r.U32()
	if uint64(count) > uint64(most) {
		r.Fail("%d %s; the most is %d", count, what, most)
	}
	for ; count > 0 && *r.err == nil; count-- {
		read()
	}
}

// Sized reads a length, and has read consume exactly that many bytes.
func (r *Reader) Sized(read func(*Reader)) {
	size := len(r.Bytes(r.U32()))
	if *r.err != nil {
		return
	}
	inner := Reader{data: r.data[:r.at], at: r.at - size, err: r.err}
	read(&inner)
	if inner.More() {
		inner.Fail("a section or function has bytes left over")
	}
}

// Index reads an index into a list of count things.
func (r *Reader) Index(what string, count int) uint32 { return r.within(what, r.U32(), count) }

func (r *Reader) within(what string, index uint32, count int) uint32 {
	if uint64(index) >= uint64(count) {
		r.Fail("there is no %s %d", what, index)
		return 0
	}
	return index
}

func (r *Reader) valueType() ValueType {
	t := ValueType(r.Byte())
	if (t < V128 || t > I32) && t != FuncRef && t != ExternRef && t != ExnRef {
		r.Fail("value type %#x is not in WebAssembly 2.0", byte(t))
	}
	return t
}

// refType reads the type of a table or of its items.
func (r *Reader) refType() ValueType {
	t := r.nullType()
	if t == ExnRef {
		r.Fail("tables of exceptions are not supported")
	}
	return t
}

func (r *Reader) nullType() ValueType {
	t := ValueType(r.Byte())
	if !t.IsReference() {
		r.Fail("reference type %#x is not in WebAssembly 2.0", byte(t))
	}
	return t
}

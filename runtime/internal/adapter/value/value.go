// Package value holds JSON documents, and tensors inside them, in a form that
// is cheap to build every turn: values live in an Arena that is reused.
package value

import (
	"math"
	"unsafe"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Kind is the type of a Value.
type Kind uint8

const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	Array
	Object
	Tensor
)

// String is the kind's name in the adapter language.
func (k Kind) String() string {
	return [...]string{"null", "boolean", "number", "number", "string", "array", "object", "tensor"}[k]
}

// Value is immutable. The zero Value is null. An accessor of another kind's
// contents returns nothing.
type Value struct {
	data unsafe.Pointer // a string's bytes, an array's items, an object's members or a tensor
	bits uint64         // a number, a boolean, or the length of data
	kind Kind
}

// Member is one key of an object, always a String, and its value.
type Member struct{ Key, Value Value }

func OfBool(b bool) Value {
	if b {
		return Value{kind: Bool, bits: 1}
	}
	return Value{kind: Bool}
}

func OfInt(n int64) Value { return Value{kind: Int, bits: uint64(n)} }

func OfFloat(x float64) Value { return Value{kind: Float, bits: math.Float64bits(x)} }

func OfString(s string) Value {
	return Value{unsafe.Pointer(unsafe.StringData(s)), uint64(len(s)), String}
}

// OfText returns a string that shares text, which must not change.
func OfText(text []byte) Value {
	return Value{unsafe.Pointer(unsafe.SliceData(text)), uint64(len(text)), String}
}

func OfArray(items []Value) Value {
	return Value{unsafe.Pointer(unsafe.SliceData(items)), uint64(len(items)), Array}
}

func OfObject(members []Member) Value {
	return Value{unsafe.Pointer(unsafe.SliceData(members)), uint64(len(members)), Object}
}

func OfTensor(t *tensor.Tensor) Value { return Value{data: unsafe.Pointer(t), kind: Tensor} }

func (v Value) Kind() Kind { return v.kind }

// Number reports whether v is an Int or a Float.
func (v Value) Number() bool { return v.kind == Int || v.kind == Float }

// Int is the value of an Int, or of a Bool as 0 or 1.
func (v Value) Int() int64 { return int64(v.bits) }

// Float is the value of either kind of number, or of a Bool as 0 or 1.
func (v Value) Float() float64 {
	if v.kind == Float {
		return math.Float64frombits(v.bits)
	}
	return float64(int64(v.bits))
}

// Whole returns a number that has no fraction and fits 64 bits.
func (v Value) Whole() (int64, bool) {
	if v.kind == Int {
		return int64(v.bits), true
	}
	if x := math.Float64frombits(v.bits); v.kind == Float && x == math.Trunc(x) && x >= -0x1p63 && x < 0x1p63 {
		return int64(x), true
	}
	return 0, false
}

func (v Value) Text() string {
	if v.kind != String {
		return ""
	}
	return unsafe.String((*byte)(v.data), v.bits)
}

func (v Value) Items() []Value {
	if v.kind != Array {
		return nil
	}
	return unsafe.Slice((*Value)(v.data), v.bits)
}

func (v Value) Members() []Member {
	if v.kind != Object {
		return nil
	}
	return unsafe.Slice((*Member)(v.data), v.bits)
}

func (v Value) Tensor() *tensor.Tensor {
	if v.kind != Tensor {
		return nil
	}
	return (*tensor.Tensor)(v.data)
}

// Get returns an object's first member of that key.
func (v Value) Get(key string) (Value, bool) {
	members := v.Members()
	for i := range members {
		if members[i].Key.Text() == key {
			return members[i].Value, true
		}
	}
	return Value{}, false
}

// Truthy is false for null, false, 0, NaN, "", [], {} and an empty tensor.
func (v Value) Truthy() bool {
	if v.kind == Float {
		return math.Abs(v.Float()) > 0
	}
	return v.bits != 0 || v.kind == Tensor && len(v.Tensor().Data) > 0
}

package tensor

import (
	"fmt"
	"strings"
)

// DType is the type of a tensor's elements. The zero value is no type.
type DType uint8

const (
	Bool DType = iota + 1 // one byte, 0 or 1
	I8
	U8
	I16
	U16
	I32
	U32
	I64
	U64
	F16
	BF16
	F32
	F64
)

var dtypes = [...]struct {
	name string
	size int
}{
	Bool: {"bool", 1},
	I8:   {"i8", 1}, U8: {"u8", 1},
	I16: {"i16", 2}, U16: {"u16", 2},
	I32: {"i32", 4}, U32: {"u32", 4},
	I64: {"i64", 8}, U64: {"u64", 8},
	F16: {"f16", 2}, BF16: {"bf16", 2},
	F32: {"f32", 4}, F64: {"f64", 8},
}

// ParseDType reads a name such as "f32", in any letter case.
func ParseDType(name string) (DType, error) {
	for d := Bool; d <= F64; d++ {
		if strings.EqualFold(name, dtypes[d].name) {
			return d, nil
		}
	}
	return 0, fmt.Errorf("unknown dtype %q; use bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32 or f64", name)
}

func (d DType) String() string {
	if d < Bool || d > F64 {
		return "none"
	}
	return dtypes[d].name
}

// Size is the width of one element in bytes.
func (d DType) Size() int { return dtypes[d].size }

// Float reports whether d is one of the four floating-point types.
func (d DType) Float() bool { return d >= F16 }

// Signed reports whether d is a signed integer type.
func (d DType) Signed() bool { return d == I8 || d == I16 || d == I32 || d == I64 }

// Unsigned reports whether d is an unsigned integer type.
func (d DType) Unsigned() bool { return d == U8 || d == U16 || d == U32 || d == U64 }

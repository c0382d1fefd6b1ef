package onnx

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	varint  = protowire.VarintType
	fixed32 = protowire.Fixed32Type
	fixed64 = protowire.Fixed64Type
)

var errDamaged = errors.New("not an ONNX model, or one that is cut short or damaged")

// decoder counts what a file has used of the limits. After the first error it
// yields no more fields, so callers need not check each step.
type decoder struct {
	err                       error
	nodes, entries, dataBytes int
}

// field is one protobuf field: a number in scalar, or a string of bytes in data.
type field struct {
	number protowire.Number
	wire   protowire.Type
	scalar uint64
	data   []byte
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) failf(format string, args ...any) { d.fail(fmt.Errorf(format, args...)) }

func (d *decoder) entry() {
	if d.entries++; d.entries > MaxEntries {
		d.failf("the file has more than %d names, attributes and tensors", MaxEntries)
	}
}

// hold reports whether n more bytes of data fit.
func (d *decoder) hold(n int) bool {
	if d.dataBytes += n; d.dataBytes > MaxDataBytes {
		d.failf("the file's tensors take more than %d MiB once decoded", MaxDataBytes>>20)
	}
	return d.err == nil
}

func (d *decoder) fields(b []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(b) > 0 && d.err == nil {
			var f field
			var n int
			if f.number, f.wire, n = protowire.ConsumeTag(b); n >= 0 {
				b = b[n:]
				if f.wire == protowire.BytesType {
					f.data, n = protowire.ConsumeBytes(b)
				} else {
					f.scalar, n = consumeScalar(b, f.wire)
				}
			}
			if n < 0 {
				d.fail(errDamaged)
				return
			}
			b = b[n:]
			if !yield(f) {
				return
			}
		}
	}
}

func consumeScalar(b []byte, wire protowire.Type) (value uint64, n int) {
	switch wire {
	case varint:
		return protowire.ConsumeVarint(b)
	case fixed64:
		return protowire.ConsumeFixed64(b)
	case fixed32:
		v, n := protowire.ConsumeFixed32(b)
		return uint64(v), n
	}
	return 0, -1
}

func (d *decoder) bytes(f field) []byte {
	if f.wire != protowire.BytesType {
		d.fail(errDamaged)
	}
	return f.data
}

func (d *decoder) int(f field) int64 {
	if f.wire != varint {
		d.fail(errDamaged)
	}
	return int64(f.scalar)
}

func (d *decoder) name(f field) string {
	d.entry()
	if len(f.data) > MaxNameBytes {
		d.failf("the name or text that starts %.40q has more than %d bytes", f.data, MaxNameBytes)
		return ""
	}
	return string(d.bytes(f))
}

// numbers reads a repeated field, packed or not.
func (d *decoder) numbers(f field, wire protowire.Type, each func(uint64)) {
	if f.wire == wire {
		each(f.scalar)
		return
	}
	for b := d.bytes(f); len(b) > 0 && d.err == nil; {
		v, n := consumeScalar(b, wire)
		if n < 0 {
			d.fail(errDamaged)
			return
		}
		each(v)
		b = b[n:]
	}
}

func float(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

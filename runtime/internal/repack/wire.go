package repack

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// maxFields bounds a message, since each field costs more here than in the file.
const maxFields = 1 << 20

// field holds the contents of a length-delimited value, or any other's encoding.
type field struct {
	number protowire.Number
	wire   protowire.Type
	bytes  []byte
}

// is reports whether f is the string, bytes or message of that number.
func (f field) is(number protowire.Number) bool {
	return f.number == number && f.wire == protowire.BytesType
}

func bytesField(number protowire.Number, data []byte) field {
	return field{number, protowire.BytesType, data}
}

func textField(number protowire.Number, text string) field { return bytesField(number, []byte(text)) }

func integerField(number protowire.Number, n uint64) field {
	return field{number, protowire.VarintType, protowire.AppendVarint(nil, n)}
}

type message []field

func parse(data []byte) (m message, err error) {
	for len(data) > 0 {
		number, wire, n := protowire.ConsumeTag(data)
		if n < 0 || wire == protowire.StartGroupType || len(m) == maxFields {
			return nil, errMalformed
		}
		data = data[n:]
		if n = protowire.ConsumeFieldValue(number, wire, data); n < 0 {
			return nil, errMalformed
		}
		f := field{number, wire, data[:n]}
		if wire == protowire.BytesType {
			f.bytes, _ = protowire.ConsumeBytes(data)
		}
		m, data = append(m, f), data[n:]
	}
	return m, nil
}

// parsed reads what is malformed as empty.
func parsed(data []byte) message {
	m, _ := parse(data)
	return m
}

func (m message) encode() (data []byte) {
	for _, f := range m {
		if data = protowire.AppendTag(data, f.number, f.wire); f.wire == protowire.BytesType {
			data = protowire.AppendVarint(data, uint64(len(f.bytes)))
		}
		data = append(data, f.bytes...)
	}
	return data
}

func (m message) without(numbers ...protowire.Number) message {
	return slices.DeleteFunc(m, func(f field) bool { return slices.Contains(numbers, f.number) })
}

func (m message) all(number protowire.Number) (values [][]byte) {
	for _, f := range m {
		if f.is(number) {
			values = append(values, f.bytes)
		}
	}
	return values
}

// bytes returns a field's last value, as protobuf does.
func (m message) bytes(number protowire.Number) (last []byte) {
	for _, f := range m {
		if f.is(number) {
			last = f.bytes
		}
	}
	return last
}

func (m message) text(number protowire.Number) string { return string(m.bytes(number)) }

func (m message) integer(number protowire.Number) (last uint64) {
	for _, f := range m {
		if f.number == number && f.wire == protowire.VarintType {
			last, _ = protowire.ConsumeVarint(f.bytes)
		}
	}
	return last
}

func (m message) has(number protowire.Number, text string) bool {
	return slices.ContainsFunc(m, func(f field) bool { return f.is(number) && string(f.bytes) == text })
}

// editEach replaces each message in m's fields of that number with what edit makes of it.
func editEach(m message, number protowire.Number, edit func(message) message) {
	for i, f := range m {
		if f.is(number) {
			m[i].bytes = edit(parsed(f.bytes)).encode()
		}
	}
}

package wasm

import "bytes"

// segmentGap is the shortest run of zeros that is left out of the data. A
// segment costs about as much to apply as this many bytes.
const segmentGap = 1024

// Segments returns a few active segments that hold a copy of memory.
func Segments(memory []byte) (data []Data) {
	gap := make([]byte, segmentGap)
	for rest := bytes.TrimLeft(memory, "\x00"); len(rest) > 0; rest = bytes.TrimLeft(rest, "\x00") {
		offset := len(memory) - len(rest)
		run, _, _ := bytes.Cut(rest, gap)
		rest = rest[len(run):]
		data = append(data, Data{Offset: uint32(offset), Bytes: bytes.Clone(bytes.TrimRight(run, "\x00"))})
	}
	return data
}

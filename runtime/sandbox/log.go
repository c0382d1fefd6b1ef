package sandbox

import (
	"fmt"
	"slices"
)

// log keeps the start and the end of a stream, since a program's last words
// most often say why it crashed.
type log struct {
	most int
	// head is the first half of most. tail is the latest of the rest, up to most.
	head, tail []byte
	written    int64
}

func (l *log) write(data []byte) {
	l.written += int64(len(data))
	n := min(len(data), l.most/2-len(l.head))
	l.head, data = append(l.head, data[:n]...), data[n:]

	keep := l.most - l.most/2
	data = lastBytes(data, keep)
	if len(l.tail)+len(data) > 2*keep {
		l.tail = append(l.tail[:0], lastBytes(l.tail, keep)...)
	}
	l.tail = append(l.tail, data...)
}

// bytes is never longer than most. A line marks any gap, if there is room for it.
func (l *log) bytes() []byte {
	if l.written <= int64(l.most) {
		return slices.Concat(l.head, l.tail)
	}
	gap := fmt.Appendf(nil, "\n[the middle of %d bytes is left out]\n", l.written)
	if len(gap) > len(l.head) {
		gap = nil
	}
	return slices.Concat(l.head[:len(l.head)-len(gap)], gap, lastBytes(l.tail, l.most-len(l.head)))
}

func lastBytes(data []byte, n int) []byte { return data[max(0, len(data)-n):] }

package sandbox

import (
	"fmt"
	"slices"
)

// mostReports is how many reports of errors a log saves from its middle. They may take a quarter of it.
const mostReports = 5

// log keeps the start and the end of a stream, since a program's last words
// most often say why it crashed. Of the middle it keeps the first reports of errors.
type log struct {
	most int
	// head is the first half of most. tail is the latest of the rest, up to most.
	head, tail []byte
	written    int64

	latest      int // the length of the latest write, unless it is among the reports
	reports     []report
	reportBytes int
}

// A report is a traceback or the like, and where in the stream it starts.
type report struct {
	start int64
	text  []byte
}

func (l *log) write(data []byte) {
	if len(data) == 0 {
		return
	}
	l.written, l.latest = l.written+int64(len(data)), len(data)
	n := min(len(data), l.most/2-len(l.head))
	l.head, data = append(l.head, data[:n]...), data[n:]

	keep := l.most - l.most/2
	data = lastBytes(data, keep)
	if len(l.tail)+len(data) > 2*keep {
		l.tail = append(l.tail[:0], lastBytes(l.tail, keep)...)
	}
	l.tail = append(l.tail, data...)
}

// keepLatest saves the latest write as a report or, if there is too little room, its end.
func (l *log) keepLatest() {
	n := min(l.latest, l.most/4-l.reportBytes)
	if l.latest = 0; n == 0 || len(l.reports) == mostReports {
		return
	}
	text := slices.Clone(lastBytes(slices.Concat(l.head, l.tail), n))
	l.reports, l.reportBytes = append(l.reports, report{l.written - int64(n), text}), l.reportBytes+n
}

// bytes is never longer than most. A line marks any gap, if there is room for it.
func (l *log) bytes() []byte {
	if l.written <= int64(l.most) {
		return slices.Concat(l.head, l.tail)
	}
	gap := l.gap()
	if len(gap) > len(l.head) {
		gap = nil
	}
	return slices.Concat(l.head[:len(l.head)-len(gap)], gap, lastBytes(l.tail, l.most-len(l.head)))
}

// gap stands for the middle. It takes its room from the end of the head, so it also has the reports that were there.
func (l *log) gap() []byte {
	const before, after = "\n[the middle of %d bytes is left out, but for these errors]\n", "[the end of the log follows]\n"
	gap, tailStart := fmt.Appendf(nil, "\n[the middle of %d bytes is left out]\n", l.written), l.written-int64(l.most-len(l.head))
	saved := []byte(after)
	for _, r := range slices.Backward(l.reports) {
		if r.start < tailStart && r.start+int64(len(r.text)) > int64(len(l.head)-len(gap)) {
			saved = slices.Concat(r.text, saved)
			gap = append(fmt.Appendf(nil, before, l.written), saved...)
		}
	}
	return gap
}

func lastBytes(data []byte, n int) []byte { return data[max(0, len(data)-n):] }

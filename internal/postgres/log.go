package postgres

import (
	"os"
	"strings"
	"sync"
)

const (
	// maxLogBytes bounds the log's file, and the one before it, which ends in ".old".
	maxLogBytes = 16 << 20
	tailBytes   = 16 << 10
)

// A serverLog takes what Postgres prints. It keeps the end in memory too, since
// a full disk takes none of the lines that say so.
type serverLog struct {
	path string

	mu   sync.Mutex
	tail []byte
}

// Write never fails, for Postgres must not wait on its log.
func (l *serverLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tail = append(l.tail, text...)
	l.tail = l.tail[max(0, len(l.tail)-tailBytes):]

	if info, err := os.Stat(l.path); err == nil && info.Size()+int64(len(text)) > maxLogBytes {
		_ = os.Rename(l.path, l.path+".old")
	}
	if file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.Write(text)
		file.Close()
	}
	return len(text), nil
}

// panicked reports whether Postgres has said that it cannot go on.
func (l *serverLog) panicked() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Contains(string(l.tail), panicLevel)
}

const panicLevel = "] PANIC:  "

// ending returns the last lines, after the last panic if that came before them.
func (l *serverLog) ending() string {
	const shown = 5
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(l.tail)), "\n")
	first := max(0, len(lines)-shown)
	for i := first - 1; i >= 0; i-- {
		if strings.Contains(lines[i], panicLevel) {
			return lines[i] + "\n...\n" + strings.Join(lines[first:], "\n")
		}
	}
	return strings.Join(lines[first:], "\n")
}

//go:build bench && unix

package main

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

// turn is short beside the machine's drift, and long beside refilling its caches and waking a second core.
const turn = 300 * time.Millisecond

type contender struct {
	cmd   *exec.Cmd
	input *os.File
	ended chan error
	took  *time.Duration
}

// read is how much of its input it has taken. The process shares the file's offset.
func (c contender) read() int64 {
	offset, _ := c.input.Seek(0, io.SeekCurrent)
	return offset
}

// takeTurns times commands on the same input. One runs at a time, always the one
// that is furthest behind, so that a drift in the machine's speed falls on all alike.
func takeTurns(input string, commands ...*exec.Cmd) []time.Duration {
	times := make([]time.Duration, len(commands))
	var running []contender
	for i, cmd := range commands {
		file := bench.Must(os.Open(input))
		defer file.Close()
		cmd.Stdin = file
		running = append(running, contender{cmd, file, make(chan error, 1), &times[i]})
	}
	for len(running) > 0 {
		slices.SortFunc(running, func(a, b contender) int { return cmp.Compare(a.read(), b.read()) })
		c, began := running[0], time.Now()
		// A signal fails only if the process has just ended, which its next turn finds.
		if c.cmd.Process != nil {
			_ = c.cmd.Process.Signal(syscall.SIGCONT)
		} else {
			bench.Check(c.cmd.Start())
			defer c.cmd.Process.Kill() //nolint:errcheck // as above
			go func() { c.ended <- c.cmd.Wait() }()
		}
		select {
		case err := <-c.ended:
			bench.Check(err)
			running = running[1:]
		case <-time.After(turn):
			_ = c.cmd.Process.Signal(syscall.SIGSTOP)
		}
		*c.took += time.Since(began)
	}
	return times
}

package roster

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/model"
)

const (
	// commandPatience catches a command that hangs, most often by not flushing.
	commandPatience = time.Minute
	// commandGrace is how long a command has to save its work once its input ends.
	commandGrace = 2 * time.Second
)

// A command is an entrant that runs a program of this machine, anew for each
// seat, and speaks to it as to a WebAssembly program: a view on each line of its
// input, an action on each line of its output. Its standard error goes to stderr.
//
// Nothing confines or meters it, so it is only for a user's own commands.
type command struct {
	stderr io.Writer
	name   string
	args   []string
}

func (command) Sign(record *envelope.Seat) { record.Kind = kindCommand }

func (c command) Sit(ctx context.Context, terms terms.Terms, _ int) (kalam.Player, error) {
	head, err := model.CompileHead(terms.Head)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, c.name, c.args...) //nolint:gosec // The user names their own command.
	cmd.Stderr, cmd.WaitDelay = c.stderr, commandGrace
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &commandPlayer{cmd: cmd, stdin: stdin, stdout: stdout, lines: bufio.NewScanner(stdout), head: head}
	p.lines.Buffer(nil, terms.MaxActionBytes+len("\r\n"))
	p.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		p.unsplit = data
		return bufio.ScanLines(data, atEOF)
	})
	return p, nil
}

type commandPlayer struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.Closer
	lines  *bufio.Scanner
	head   *model.Head
	// unsplit is what lines looked at last, and so the start of a line that is too long.
	unsplit []byte
}

func (p *commandPlayer) Act(ctx context.Context, _ int, view json.RawMessage) (json.RawMessage, error) {
	if asked, err := p.head.Asks(view); !asked {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, commandPatience,
		fmt.Errorf("%s gave no action for %v; it must write a line for each view, and flush it", p.cmd.Args[0], commandPatience))
	defer cancel()
	defer context.AfterFunc(ctx, p.kill)()

	_, err := fmt.Fprintf(p.stdin, "%s\n", view)
	answered := err == nil && p.lines.Scan()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(p.lines.Err(), bufio.ErrTooLong):
		p.kill()
		return nil, &terms.Strike{Cause: "action_size", Message: "the command wrote a line over the cap on an action, and was ended", Wrote: p.unsplit}
	case !answered:
		return nil, &terms.Strike{Cause: "exit", Message: "the command has ended"}
	}
	return p.lines.Bytes(), nil
}

// kill also closes the pipes, which the command's own children may hold open.
func (p *commandPlayer) kill() {
	_, _, _ = p.cmd.Process.Kill(), p.stdin.Close(), p.stdout.Close()
}

func (p *commandPlayer) Log() []byte { return nil }

// Close ignores how the command ends: that has been a strike already, or came
// after the match.
func (p *commandPlayer) Close() error {
	_ = p.stdin.Close()
	defer time.AfterFunc(commandGrace, p.kill).Stop()
	_ = p.cmd.Wait()
	return nil
}

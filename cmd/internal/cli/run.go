// Package cli is what rung and rung-pay share: exit statuses, signals, arguments, progress bars and the cache folder.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// Exit statuses, which scripts rely on.
const (
	exitYes    = 0
	exitNo     = 1 // a refusal or a difference
	exitMisuse = 2
)

// ErrReported ends a command with status 1 when it has already said why.
var ErrReported = errors.New("reported")

// misuse is an error in how a command was called.
type misuse struct{ error }

// Misusef ends a command with status 2, and points to its help.
func Misusef(format string, args ...any) error {
	return misuse{fmt.Errorf(format, args...)}
}

// Run runs the command that args name, prints its error, and returns the exit status.
func Run(root *cobra.Command, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop; a second one ends the process.
	context.AfterFunc(ctx, stop)

	root.SetArgs(args)
	started := false
	noteStart(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitYes
	case errors.Is(err, ErrReported):
		return exitNo
	case !started || errors.As(err, new(misuse)):
		fmt.Fprintf(os.Stderr, "%v\nSee `%s --help`.\n", err, cmd.CommandPath())
		return exitMisuse
	}
	fmt.Fprintln(os.Stderr, err)
	return exitNo
}

// noteStart sets *started once a command's own code runs. An error before
// that comes from cobra's checks of flags and arguments, and so is misuse.
func noteStart(cmd *cobra.Command, started *bool) {
	for _, sub := range cmd.Commands() {
		noteStart(sub, started)
	}
	body := cmd.RunE
	if body == nil {
		body = helpOrMisuse
		cmd.Args = cobra.ArbitraryArgs
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		*started = true
		return body(cmd, args)
	}
}

// helpOrMisuse runs for a command that only groups others.
func helpOrMisuse(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return Misusef("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return Misusef("unknown command %q", args[0])
}

// ArgsFromUse gives each command under root that has no rule for its arguments the
// one that its usage line states: [X] may be left out, and X... may be repeated.
func ArgsFromUse(root *cobra.Command) *cobra.Command {
	for _, cmd := range root.Commands() {
		if cmd.Runnable() && cmd.Args == nil {
			cmd.Args = argsOf(cmd.Use)
		}
		ArgsFromUse(cmd)
	}
	return root
}

func argsOf(use string) cobra.PositionalArgs {
	most := strings.Count(use, " ")
	least := most - strings.Count(use, "[")
	switch {
	case strings.Contains(use, "..."):
		return cobra.MinimumNArgs(least)
	case most == 0:
		return cobra.NoArgs
	case least == most:
		return cobra.ExactArgs(most)
	}
	return cobra.RangeArgs(least, most)
}

// Progress returns a bar on standard error that draws only at a terminal.
// A total of -1 gives a spinner.
func Progress(total int, what string, more ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions(total, append(more,
		progressbar.OptionSetDescription(what),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish())...)
}

// Command rung runs a ladder for game-playing models and bots, and holds the
// tools of those who compete on it or write games for it.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/terms"
)

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	if len(args) > 0 && isMatchFile(args[0]) {
		args = append([]string{"play"}, args...)
	}
	return cli.Run(rootCommand(), args)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "rung",
		Short:         "A ladder for game-playing models and bots",
		Example:       "  rung up\n  rung play --game ants --board basic-tiny-2p --seed 7 nano micro",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Run a ladder:", []*cobra.Command{
		upCommand(),
		serveCommand(),
		workerCommand(),
		seasonCommand(),
		adminCommand(),
		fetchCommand(),
	})
	addGroup(root, "Play and watch:", []*cobra.Command{
		playCommand(),
		viewCommand(),
		conformCommand(),
		verifyCommand(),
		framesCommand(),
		gamesCommand(),
		arcadeCommand(),
	})
	addGroup(root, "Compete:", []*cobra.Command{
		newCommand(),
		packCommand(),
		checkCommand(),
		adaptCommand(),
		duelCommand(),
		envCommand(),
		datasetCommand(),
		loginCommand(),
		logoutCommand(),
		joinCommand(),
		submitCommand(),
		entriesCommand(),
		storageCommand(),
		mcpCommand(),
	})
	addGroup(root, "Make games:", []*cobra.Command{
		cartridgeCommand(),
		keygenCommand(),
		boardsCommand(),
	})
	return cli.ArgsFromUse(root)
}

// withVerbs adds subcommands to cmd, and returns it.
func withVerbs(cmd *cobra.Command, verbs ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(verbs...)
	return cmd
}

func addGroup(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// version is what the go command stamped: a tag, or a commit and its time.
func version() string {
	stamp := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		stamp = info.Main.Version
	}
	return fmt.Sprintf("%s (semantics %d, %s, %s/%s)", stamp, terms.LatestSemantics, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

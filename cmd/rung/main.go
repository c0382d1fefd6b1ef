// Command rung runs a ladder for game-playing models and bots, and holds the
// tools of those who compete on it or write games for it.
package main

import (
	"os"

	"github.com/rung-ladder/rung/cmd/internal/cli"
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

package main

import "github.com/spf13/cobra"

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
	return root
}

func addGroup(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

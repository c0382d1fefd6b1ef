package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/trustkey"
)

func cartridgeNewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Start a game",
		Long: "New writes a small working game into the folder NAME: its rules and their tests, boards, a viewer,\n" +
			"baselines and a page for competitors. The folder's name is the game's slug.",
		Example: "  rung cartridge new my-game\n  rung cartridge new my-game --lang rust",
	}
	lang := cmd.Flags().String("lang", "go", "the `LANGUAGE` of the rules: go, rust or js")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := kit.New(args[0], strings.ToLower(*lang))
		if refusal.Is(err, refusal.NotFound) {
			return cli.Misusef("--lang is %q; it must be go, rust or js", *lang)
		}
		if err != nil {
			return err
		}
		return printLine(cmd, "Wrote %s. Its README.md says what is where; try `rung cartridge test` in it.", args[0])
	}
	return cmd
}

func cartridgeTestCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "test [GAME|DIR]",
		Short: "Hold a game to the cartridge contract",
		Long: "Test runs the checks that a server runs on an upload. Given the folder of a game's source, by default this one,\n" +
			"it builds the game first, and also reads Go for floats, map iteration, clocks and unseeded randomness.\n" +
			"A failure comes with the smallest call that shows it, which `rung cartridge call` repeats.",
		Example: "  rung cartridge test\n  rung cartridge test my-game.tar.gz",
		Args:    cobra.MaximumNArgs(1),
	})
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		bar := cli.Progress(-1, "testing")
		report, err := testCartridge(cmd.Context(), l, append(args, ".")[0])
		if err := errors.Join(err, bar.Close()); err != nil {
			return err
		}
		if asJSON(cmd) {
			err = printJSON(cmd, map[string]any{"passed": report.Err() == nil, "checks": report})
		} else {
			printChecks(cmd, report)
		}
		return reportedUnless(report.Err() == nil, err)
	})
}

func testCartridge(ctx context.Context, l *local, name string) (kit.Report, error) {
	if _, err := os.Stat(filepath.Join(name, "cartridge.toml")); err != nil {
		game, err := l.game(ctx, name)
		if err != nil {
			return nil, err
		}
		return kit.Test(ctx, game)
	}

	bundle, err := kit.Build(ctx, l.box, cli.Fetcher(signedInServer()), name)
	if err != nil {
		return nil, err
	}
	source, err := kit.Lint(ctx, name, os.Environ())
	if err != nil {
		return nil, err
	}
	game, err := cartridge.Load(ctx, l.box, bundle)
	if err != nil {
		return nil, err
	}
	defer game.Close()
	report, err := kit.Test(ctx, game)
	return append(kit.Report{source}, report...), err
}

func printChecks(cmd *cobra.Command, report kit.Report) {
	const longestInput = 2000
	marks := map[kit.Status]string{kit.Passed: "ok", kit.Failed: "FAIL", kit.Skipped: "skip"}
	for _, check := range report {
		lines := strings.Split(check.Message, "\n")
		if len(check.Input) > longestInput {
			lines = append(lines, fmt.Sprintf("call %s with the %d bytes that --json gives", check.Function, len(check.Input)))
		} else if check.Input != "" {
			lines = append(lines, "call "+check.Function+" with "+check.Input)
		}
		mark, name := marks[check.Status], check.Name
		for _, line := range lines {
			fmt.Fprintf(cmd.OutOrStdout(), "%-4s  %-12s  %s\n", mark, name, plain(line))
			mark, name = "", ""
		}
	}
}

func keygenCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "keygen [FILE]",
		Short: "Make a key that signs cartridges",
		Long: "Keygen writes an Ed25519 private key to FILE, by default rung.key, and its public half to FILE.pub.\n" +
			"It prints the public key, which a server must trust before it runs what the key has signed.",
		Example: "  rung keygen studio.key",
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := append(args, "rung.key")[0]
		key, err := trustkey.Create(name)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists, and a key is never overwritten", name)
		} else if err != nil {
			return err
		}
		public := trustkey.EncodePublic(trustkey.Public(key))
		if err := os.WriteFile(name+".pub", []byte(public+"\n"), 0o644); err != nil {
			return err
		}
		if !asJSON(cmd) {
			notice(cmd, "Wrote %s, to keep secret, and %[1]s.pub.", name)
		}
		return showLine(cmd, map[string]string{"file": name, "public_key": public}, "%s", public)
	}
	return cmd
}

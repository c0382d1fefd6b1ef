package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/viewer"
)

func viewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view REPLAY",
		Short: "Watch a replay in a browser",
		Long: "View opens a replay in its game's viewer, and serves it until it is interrupted.\n" +
			"With --html it writes one file that plays the match anywhere, with no server.",
		Example: "  rung view replays/demo.json\n  rung view replays/demo.json --html demo.html",
	}
	name, anyEngine := gameFlag(cmd), anyEngineFlag(cmd)
	html := cmd.Flags().String("html", "", "write a self-contained page to `FILE`")
	listen := cmd.Flags().String("listen", "127.0.0.1:0", "the `ADDR` to serve on")
	noOpen := cmd.Flags().Bool("no-open", false, "print the address, and open no browser")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		show, err := openShow(cmd.Context(), args[0], *name, *anyEngine)
		if err != nil {
			return err
		}
		if *html != "" {
			return writeShow(cmd, show, args[0], *html)
		}
		return serveShow(cmd, show, *listen, !*noOpen)
	}
	return cmd
}

func openShow(ctx context.Context, file, name string, anyEngine bool) (viewer.Show, error) {
	here, err := openLocal()
	if err != nil {
		return viewer.Show{}, err
	}
	defer here.Close()
	replay, game, err := here.replay(ctx, file, name, anyEngine)
	if err != nil {
		return viewer.Show{}, err
	}
	if _, err := game.Frame(ctx, replay, 0); err != nil {
		return viewer.Show{}, fmt.Errorf("%s: %w", file, err)
	}
	replay.Turns = cmp.Or(replay.Turns, len(replay.Deltas))
	text, err := replay.Encode()
	title := game.Manifest.Name + ": " + cmp.Or(replay.MatchID, filepath.Base(file))
	return viewer.Show{Title: title, Game: game.Slug, Component: game.Component(), File: game.File, Replay: text, AnyEngine: anyEngine}, err
}

func writeShow(cmd *cobra.Command, show viewer.Show, replay, page string) error {
	if sameFile(replay, page) {
		return cli.Misusef("--html %s would overwrite the replay", page)
	}
	if _, ok := show.File(viewer.ModuleFile); ok && !show.SelfContained() {
		fmt.Fprintln(cmd.ErrOrStderr(), "The game's own viewer needs several files, so the page has the generic one.")
	}
	if err := os.WriteFile(page, show.HTML(), 0o666); err != nil {
		return err
	}
	return printLine(cmd, "%s", page)
}

func serveShow(cmd *cobra.Command, show viewer.Show, address string, open bool) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	url := "http://" + listener.Addr().String() + "/"
	fmt.Fprintln(cmd.OutOrStdout(), url)
	fmt.Fprintln(cmd.ErrOrStderr(), "Press Ctrl-C to stop.")
	if open {
		browser.Stdout = cmd.ErrOrStderr()
		go func() {
			if err := browser.OpenURL(url); err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "No browser could be started; open the address yourself.")
			}
		}()
	}
	server := &http.Server{Handler: show.Handler(), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(cmd.Context(), func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

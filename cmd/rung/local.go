package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/registry"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// local is what a command needs to find games and run them on this machine.
type local struct {
	*registry.Registry
	home  string
	box   *sandbox.Sandbox
	shelf *kalam.Shelf
	// server is the ladder that is asked for a runtime before any registry, or empty.
	server string
	// played holds the engines of the replays read so far.
	played map[[2]string]*cartridge.Game
}

func openLocal() (*local, error) {
	home, err := cli.Home()
	if err != nil {
		return nil, err
	}
	listed, err := openRegistry(home)
	if err != nil {
		return nil, err
	}
	box, err := cli.Sandbox(true)
	if err != nil {
		return nil, err
	}
	l := &local{Registry: listed, home: home, box: box, server: signedInServer(), played: map[[2]string]*cartridge.Game{}}
	l.shelf = kalam.NewLocalShelf(box, l.fetchRuntime, showCompiling)
	return l, nil
}

// fetchRuntime and showCompiling each write a line, since a bar is drawn only at a terminal.
func (l *local) fetchRuntime(ctx context.Context, kind, digest string) ([]byte, error) {
	fetcher := cli.Fetcher(l.server)
	if pin, ok := fetch.Runtime(kind); ok && cmp.Or(digest, pin.Digest) == pin.Digest && !fetcher.Cached(pin) {
		fmt.Fprintf(os.Stderr, "Fetching %s. This is done once.\n", pin.Title)
	}
	return fetcher.Runtime(ctx, kind, digest)
}

func showCompiling(title string, size int64) io.WriteCloser {
	fmt.Fprintf(os.Stderr, "%s. This can take a minute.\n", title)
	return cli.Progress(int(size), title)
}

func (l *local) roster(cmd *cobra.Command, game *cartridge.Game) *roster.Roster {
	return &roster.Roster{Shelf: l.shelf, Game: game.Bundle, Home: l.home, Stderr: cmd.ErrOrStderr()}
}

// openRegistry reads the list of games that the environment names, or else the usual one.
func openRegistry(home string) (*registry.Registry, error) {
	options := registry.Options{Home: home, Builtins: games.Builtins(), Download: cli.Fetcher("").Download}
	for _, variable := range []string{"RUNG_REGISTRY", "TINYBRAINS_REGISTRY"} {
		if options.File = os.Getenv(variable); options.File == "" {
			continue
		}
		listed, err := registry.Open(options)
		if err != nil {
			return nil, fmt.Errorf("$%s: %w", variable, err)
		}
		return listed, nil
	}
	return registry.Open(options)
}

// Close frees the sandbox and every game loaded in it.
func (l *local) Close() error { return l.box.Close() }

// withLocal makes body the code of cmd, and gives it a local for as long as it runs.
func withLocal(cmd *cobra.Command, body func(*cobra.Command, *local, []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		l, err := openLocal()
		if err != nil {
			return err
		}
		defer l.Close()
		return body(cmd, l, args)
	}
	return cmd
}

// withGame is [withLocal] for a command about the game of --game, as find opens it.
func withGame[G any](cmd *cobra.Command, find func(*local, context.Context, string) (G, error), body func(*cobra.Command, G, []string) error) *cobra.Command {
	name := gameFlag(cmd)
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		game, err := find(l, cmd.Context(), *name)
		if err != nil {
			return err
		}
		return body(cmd, game, args)
	})
}

func gameFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("game", "", "the `GAME`: a slug that \"rung games\" lists, or a bundle's path")
}

// Find is the registry's. If a game's slug hides another bundle's folder, it says so.
func (l *local) Find(ctx context.Context, name string) (*cartridge.Bundle, error) {
	bundle, err := l.Registry.Find(ctx, name)
	if _, isSlug := l.Slug(name); isSlug && err == nil {
		if own, err := cartridge.Open(name); err == nil && own.FilesDigest() != bundle.FilesDigest() {
			fmt.Fprintf(os.Stderr, "warning: %s is the game that `rung games` lists, and not the folder here; write ./%[1]s for that\n", name)
		}
	}
	return bundle, err
}

// game loads the game of that slug or path, and the default game for "".
func (l *local) game(ctx context.Context, name string) (*cartridge.Game, error) {
	bundle, err := l.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	return cartridge.Load(ctx, l.box, bundle)
}

func anyEngineFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("any-engine", false, "use the game as it is here, even if another build of it played the match")
}

// replay reads a replay and loads the engine that played it. The name is that
// of --game, and may be empty.
func (l *local) replay(ctx context.Context, file, name string, anyEngine bool) (*envelope.Replay, *cartridge.Game, error) {
	data, err := userfile.Read(file, envelope.MaxBytes)
	if err != nil {
		return nil, nil, err
	}
	replay, err := cartridge.ParseReplay(file, data)
	if err != nil {
		return nil, nil, err
	}
	game, err := l.engineFor(ctx, replay, name, anyEngine)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	return replay, game, nil
}

// engineFor loads the engine that played a replay.
func (l *local) engineFor(ctx context.Context, replay *envelope.Replay, name string, anyEngine bool) (*cartridge.Game, error) {
	name = cmp.Or(name, replay.Game)
	key := [2]string{name, replay.EngineDigest}
	if game := l.played[key]; game != nil {
		return game, nil
	}
	var bundle *cartridge.Bundle
	var err error
	if anyEngine {
		bundle, err = l.Find(ctx, name)
	} else {
		bundle, err = l.exactEngine(ctx, replay, name)
	}
	if err == nil {
		l.played[key], err = cartridge.Load(ctx, l.box, bundle)
	}
	return l.played[key], err
}

// exactEngine takes a slug for any build of its game, and a path for that bundle alone.
func (l *local) exactEngine(ctx context.Context, replay *envelope.Replay, name string) (*cartridge.Bundle, error) {
	if _, isSlug := l.Slug(name); isSlug || name == replay.Game {
		bundle, err := l.FindEngine(ctx, name, replay.EngineDigest)
		if err == nil && (name == "" || strings.EqualFold(bundle.Slug, name)) {
			return bundle, nil
		}
	}
	bundle, err := l.Find(ctx, name)
	if err == nil && bundle.Digest != replay.EngineDigest {
		err = fmt.Errorf("ENGINE_MISMATCH: the match was played by the engine %.71q, and %s here is %s; give its bundle as --game, or use --any-engine",
			replay.EngineDigest, cmp.Or(name, bundle.Slug), bundle.Digest)
	}
	return bundle, err
}

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/registry"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/soma/client"
)

type conformFlags struct {
	game      *string
	anyEngine *bool
}

func conformCommand() *cobra.Command {
	var f conformFlags
	cmd := withJSON(&cobra.Command{
		Use:   "conform REPLAY [SEAT...]",
		Short: "Play a replay's entries again, and compare every action",
		Long: `Play a replay's match again with the same entries, and compare every action, every
strike and the result. Entries are found by their digests among the game's
baselines, those that have played on this machine, and the SEATs given.
A SEAT that did not play in the match is refused. Arguments, and the build of
Python or JavaScript, are those that the replay names.

REPLAY may be the address of a match on a ladder. Its replay, its cartridge, its
runtimes and the entries that you may download are then fetched.`,
		Example: "  rung conform replays/basic-tiny-2p-7.json bot.py\n  rung conform http://127.0.0.1:8080/matches/MATCH ./my-model",
	})
	f.game, f.anyEngine = gameFlag(cmd), anyEngineFlag(cmd)
	return withLocal(cmd, f.run)
}

func (f *conformFlags) run(cmd *cobra.Command, l *local, args []string) error {
	name, words := args[0], args[1:]
	replay, game, fetch, err := f.open(cmd, l, name)
	if err != nil {
		return err
	}
	entrants, err := l.roster(cmd, game).Recall(cmd.Context(), replay, words, fetch)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	spinner := cli.Progress(-1, "playing")
	err = kalam.Conform(cmd.Context(), game, replay, entrants)
	_ = spinner.Finish()
	printRulings(cmd, name, replay)
	difference, differs := errors.AsType[*playlog.Difference](err)
	if asJSON(cmd) && (err == nil || differs) {
		return reportedUnless(!differs, printJSON(cmd, map[string]any{"ok": !differs, "turns": replay.Turns, "difference": difference}))
	}
	if err != nil {
		return fmt.Errorf("%s: %s", name, plain(err.Error()))
	}
	return printLine(cmd, "%s: the entries play all %d turns as recorded", name, replay.Turns)
}

// printRulings names what was taken on the replay's word, and not proved.
func printRulings(cmd *cobra.Command, name string, replay *envelope.Replay) {
	for i, seat := range replay.Seats {
		if ruling := seat.Ruling(); ruling != nil {
			notice(cmd, "%s: seat %d was ruled too slow on turn %d; that is taken from the replay, and not measured again", name, i, ruling.Turn)
		}
	}
}

var matchAddress = regexp.MustCompile(`^(?i)(https?://[^/]+)(?:/v1)?/matches/([^/?#]+)`)

func (f *conformFlags) open(cmd *cobra.Command, l *local, name string) (*envelope.Replay, *cartridge.Game, roster.Fetcher, error) {
	ctx, address := cmd.Context(), matchAddress.FindStringSubmatch(name)
	if address == nil {
		replay, game, err := l.replay(ctx, name, *f.game, *f.anyEngine)
		return replay, game, fromUsualLadder(ctx), err
	}
	base, _, err := serverURL(address[1])
	saved, loginsErr := readLogins()
	if err := errors.Join(err, loginsErr); err != nil {
		return nil, nil, nil, err
	}
	// The address may come from anyone, so it is shown no token but its own.
	r := newRemote(base, saved.Tokens[base])
	if usual, err := findRemote("", ""); err == nil && usual.url == base {
		r = usual
	}
	l.server = base
	data, err := r.Replay(ctx, address[2])
	if err != nil {
		return nil, nil, nil, r.explain(err)
	}
	replay, err := cartridge.ParseReplay(name, data)
	if err != nil {
		return nil, nil, nil, err
	}
	game, err := f.engine(ctx, l, r, replay)
	return replay, game, r.entryOf(ctx), err
}

// entryOf downloads the entry that played a seat, if the ladder lets the user have it.
func (r *remote) entryOf(ctx context.Context) roster.Fetcher {
	return func(seat envelope.Seat) (entry.Entry, error) {
		version, err := r.FindVersion(ctx, client.Digests(seat.Digests))
		if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status == http.StatusNotFound {
			return entry.Entry{}, fmt.Errorf("%s does not publish this entry", r.url)
		} else if err != nil {
			return entry.Entry{}, r.explain(err)
		}
		files, err := r.VersionFiles(ctx, version)
		if err != nil {
			return entry.Entry{}, r.explain(err)
		}
		return entry.Parts(files).Entry()
	}
}

// fromUsualLadder serves a replay that was saved from the ladder that the user is signed in to.
func fromUsualLadder(ctx context.Context) roster.Fetcher {
	r, err := findRemote("", "")
	if err != nil || signedInServer() == "" {
		return nil
	}
	return r.entryOf(ctx)
}

// engine is the game that the flags name or, without them, the ladder's own.
func (f *conformFlags) engine(ctx context.Context, l *local, r *remote, replay *envelope.Replay) (*cartridge.Game, error) {
	if *f.anyEngine || *f.game != "" && !strings.EqualFold(*f.game, replay.Game) {
		return l.engineFor(ctx, replay, *f.game, *f.anyEngine)
	}
	bundle, err := l.engineOf(ctx, r.Client, replay.Game, replay.EngineDigest)
	if err != nil {
		return nil, r.explain(err)
	}
	return cartridge.Load(ctx, l.box, bundle)
}

// engineOf returns the bundle of that digest: from this machine if it is here, and else from a ladder.
func (l *local) engineOf(ctx context.Context, ladder *client.Client, slug, digest string) (*cartridge.Bundle, error) {
	if !slices.Contains(l.Slugs(), slug) {
		slug = "" // A server's word is never taken as a path.
	}
	if bundle, err := l.FindEngine(ctx, slug, digest); err == nil {
		return bundle, nil
	}
	bundle, err := registry.FromLadder(ctx, ladder, digest)
	if err != nil {
		return nil, err
	}
	return bundle, l.Keep(bundle)
}

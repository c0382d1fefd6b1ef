package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/matchfile"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
)

// allowanceFlags are a season's allowances, for a command that has no season.
type allowanceFlags struct{ turnMS, bankMS []string }

func (f *allowanceFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.turnMS, "turn-ms", nil, "allow each turn `[KIND=]N` milliseconds of fuel, as in 500 or python=4000 (default: the game's)")
	cmd.Flags().StringSliceVar(&f.bankMS, "bank-ms", nil, "give each seat a bank of `[KIND=]N` milliseconds for its hard turns")
}

func (f *allowanceFlags) apply(t terms.Terms) (terms.Terms, error) {
	for _, text := range f.turnMS {
		kind, ms, err := parseAllowance("turn-ms", text, terms.MaxTurnMS)
		if err != nil {
			return t, err
		}
		if own := t.ByKind[kind]; kind == "" {
			t = t.WithTurnMS(ms)
		} else {
			own.TurnMS = ms
			t = t.WithAllowance(kind, own)
		}
	}
	for _, text := range f.bankMS {
		kind, ms, err := parseAllowance("bank-ms", text, terms.MaxBankMS)
		if err != nil {
			return t, err
		}
		if own := t.ByKind[kind]; kind == "" {
			t = t.WithBankMS(ms)
		} else {
			own.BankMS = ms
			t = t.WithAllowance(kind, own)
		}
	}
	return t, nil
}

func parseAllowance(flag, text string, most int) (kind string, ms int, err error) {
	kind, number, byKind := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "=")
	if !byKind {
		kind, number = "", kind
	} else if !slices.Contains(entry.Kinds(), kind) {
		return "", 0, cli.Misusef("--%s %s: the kinds are %s", flag, text, strings.Join(entry.Kinds(), ", "))
	}
	if ms, err = strconv.Atoi(number); err != nil || ms < 1 || ms > most {
		return "", 0, cli.Misusef("--%s %s: give a whole number from 1 to %d", flag, text, most)
	}
	return kind, ms, nil
}

// matchFlags choose the game and the terms of local matches.
type matchFlags struct {
	allowanceFlags
	game     *string
	season   string
	maxTurns int
	// runtimes are the season's, once it is open.
	runtimes map[string]string
}

func (f *matchFlags) add(cmd *cobra.Command) {
	f.game = gameFlag(cmd)
	f.allowanceFlags.add(cmd)
	cmd.Flags().IntVar(&f.maxTurns, "max-turns", 0, "end a match after `N` turns (default: the game's)")
	cmd.Flags().StringVar(&f.season, "season", "", "use the engine, allowances and runtimes of `GAME/SEASON`, on the ladder that you are signed in to")
	for _, other := range []string{"game", "turn-ms", "bank-ms"} {
		cmd.MarkFlagsMutuallyExclusive("season", other)
	}
}

func (f *matchFlags) open(ctx context.Context, l *local) (game *cartridge.Game, t terms.Terms, err error) {
	if f.maxTurns < 0 || f.maxTurns > matchfile.MaxTurns {
		return nil, t, cli.Misusef("--max-turns must be from 1 to %d", matchfile.MaxTurns)
	}
	if f.season != "" {
		game, t, err = f.ofSeason(ctx, l)
	} else if game, err = l.game(ctx, *f.game); err == nil {
		t, err = f.apply(game.Terms())
	}
	t.MaxTurns = cmp.Or(f.maxTurns, t.MaxTurns)
	return game, t, err
}

func (f *matchFlags) seats(cmd *cobra.Command, l *local, game *cartridge.Game, words ...string) ([]kalam.Seat, error) {
	entries := l.roster(cmd, game)
	entries.Runtimes = f.runtimes
	return entries.Seats(cmd.Context(), words...)
}

func (f *matchFlags) ofSeason(ctx context.Context, l *local) (*cartridge.Game, terms.Terms, error) {
	id, err := parseSeason(f.season)
	if err != nil {
		return nil, terms.Terms{}, err
	}
	r, err := findRemote("", "")
	if err != nil {
		return nil, terms.Terms{}, err
	}
	l.server = r.url
	contest, err := l.contestOf(ctx, r.Client, id)
	if err != nil {
		return nil, terms.Terms{}, r.explain(err)
	}
	f.runtimes = contest.runtimes
	game, err := cartridge.Load(ctx, l.box, contest.game)
	return game, contest.terms, err
}

// contestOf fetches a season, and its game unless that is here.
func (l *local) contestOf(ctx context.Context, server *client.Client, id client.SeasonID) (contest, error) {
	season, err := server.Season(ctx, id)
	if err != nil {
		return contest{}, err
	}
	game, err := l.engineOf(ctx, server, season.Game, season.EngineDigest)
	if err != nil {
		return contest{}, err
	}
	return contest{game, season.Season, kalam.SeasonTerms(game.Terms(), season.Rules), season.Runtimes}, nil
}

// A contest is what an entry is judged by, and plays under.
type contest struct {
	game   *cartridge.Bundle
	season ladder.Season
	terms  terms.Terms
	// runtimes has a build's digest by kind. Terms name only those that are seated.
	runtimes map[string]string
}

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/soma/client"
)

func arcadeMatchesCommand() *cobra.Command {
	var mine bool
	list := arcadeList(verbOf("arcade matches", "list", "List the public matches that are unfinished"),
		func(ctx context.Context, host *client.Arcade, _ []string) ([]arcade.ListedMatch, error) {
			return host.Matches(ctx, mine)
		},
		[]any{"MATCH", "GAME", "STATUS"}, func(m arcade.ListedMatch) []any { return []any{m.ID, m.GameTitle, m.Status} })
	list.Flags().BoolVar(&mine, "mine", false, "list your own instead")

	var bot arcade.Bot
	seatBot := arcadeShow("arcade matches", "bot MATCH SEAT --baseline random", "Give a seat, by id or number, to a bot", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
		return host.SeatBot(ctx, args[0], seatID(args[0], args[1]), bot)
	})
	seatBot.Flags().StringVar(&bot.Baseline, "baseline", "", "the `NAME` of one of the game's baselines, or random")
	seatBot.Flags().StringVar(&bot.Entry, "entry", "", "the `ID` of a version that is public on the ladder")

	return withVerbs(&cobra.Command{Use: "matches", Short: "Open and inspect matches"}, list, arcadeCreateMatchCommand(), seatBot,
		arcadeShow("arcade matches", "inspect ID", "Print a match", byID((*client.Arcade).Match)),
		arcadeShow("arcade matches", "abandon ID", "Cancel a match of yours", byID((*client.Arcade).CancelMatch)))
}

// seatID lets a seat be named by its number, from 1.
func seatID(matchID, seat string) string {
	if _, err := strconv.Atoi(seat); err == nil {
		return "sea_" + arcade.Suffix(matchID) + "_" + seat
	}
	return seat
}

// takeSeat claims a seat, or for "" the first that is open, and returns its id.
func takeSeat(ctx context.Context, host *client.Arcade, matchID, seat string, claim arcade.Claim) (string, error) {
	if seat == "" {
		seated, err := host.Join(ctx, matchID, claim)
		return seated.SeatID, err
	}
	seat = seatID(matchID, seat)
	_, err := host.Claim(ctx, matchID, seat, claim)
	return seat, err
}

func arcadeCreateMatchCommand() *cobra.Command {
	var request arcade.NewMatch
	var key, configuration string
	cmd := arcadeShow("arcade matches", "create --release gam_example_boxes", "Open a lobby", func(ctx context.Context, host *client.Arcade, _ []string) (any, error) {
		if configuration != "" {
			if request.Configuration = json.RawMessage(configuration); !json.Valid(request.Configuration) {
				return nil, cli.Misusef("--configuration is not JSON")
			}
		}
		if strings.HasPrefix(request.ReleaseID, "gam_") {
			releases, err := host.Releases(ctx, request.ReleaseID)
			if err != nil || len(releases) == 0 {
				return nil, cmp.Or(err, fmt.Errorf("%s has no release", request.ReleaseID))
			}
			request.ReleaseID = releases[0].ID
		}
		return host.CreateMatch(ctx, request, key)
	})
	cmd.Flags().StringVar(&request.ReleaseID, "release", "", "the `ID` of a release, or of a game for its latest")
	cmd.Flags().StringVar(&request.Seed, "seed", "", "the first round's seed (default a secret one)")
	cmd.Flags().StringVar(&request.Visibility, "visibility", "", "public, unlisted or private (default unlisted)")
	cmd.Flags().IntVar(&request.Series.MaximumRounds, "rounds", 0, "the rounds of the series (default 1)")
	cmd.Flags().StringVar(&configuration, "configuration", "", "the game's own settings, as `JSON`")
	cmd.Flags().StringVar(&key, "idempotency-key", "", "a `KEY` that makes repeating the command safe")
	return required(cmd, "release")
}

func arcadeReplayCommand() *cobra.Command {
	var round int
	show := arcadeShow("arcade replay", "show MATCH", "Print a round that has ended", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
		return host.Replay(ctx, args[0], round)
	})
	show.Flags().IntVar(&round, "round", 0, "the round, from 1 (default the current one)")
	verify := verbOf("arcade replay", "verify MATCH", "Have the host play a round again, and compare its hashes")
	which := verify.Flags().Int("round", 1, "the round, from 1")
	return withVerbs(&cobra.Command{Use: "replay", Short: "Fetch and verify replays"}, show, withArcade(verify, func(cmd *cobra.Command, host *client.Arcade, args []string) error {
		verdict, err := host.Verify(cmd.Context(), args[0], *which)
		if err != nil || !verdict.Valid {
			return cmp.Or(err, fmt.Errorf("the replay does not verify: %s", plain(verdict.Detail)))
		}
		return printLine(cmd, "Verified.")
	}))
}

const longestPlay = 10 * time.Minute

func arcadePlayCommand() *cobra.Command {
	cmd := verbOf("arcade", "play MATCH --seat 1", "Take a seat and play the first legal action, for at most 10 minutes")
	seat := cmd.Flags().String("seat", "", "the seat's `ID` or number (default the first that is open)")
	controller := cmd.Flags().String("controller", "rung-cli", "the controller's `ID`")
	return withArcade(cmd, func(cmd *cobra.Command, host *client.Arcade, args []string) error {
		ctx, cancel := context.WithTimeout(cmd.Context(), longestPlay)
		defer cancel()
		taken, err := takeSeat(ctx, host, args[0], *seat, arcade.Claim{ControllerID: *controller, ControllerKind: arcade.Agent})
		if err != nil {
			return err
		}
		session, err := host.Connect(ctx, args[0], arcade.NewSession{Mode: "control", SeatID: taken, ControllerID: *controller})
		if err != nil {
			return err
		}
		defer session.Close()
		match, err := session.Play(ctx, func(seen arcade.Observation) json.RawMessage { return seen.LegalActions[0] })
		if err != nil {
			return err
		}
		return printJSON(cmd, match)
	})
}

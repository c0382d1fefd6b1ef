package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/advisor"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/soma/client"
)

func arcadeAgentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agent MATCH",
		Short: "Let a language model play a seat",
		Long: `Take a seat as an agent, and have a model write and review its strategy until the
match is over. The model is at an OpenAI-compatible endpoint; $RUNG_MODEL_KEY is its key.`,
		Example: "  rung arcade agent MATCH --model-url http://127.0.0.1:11434/v1 --model qwen3",
		Args:    cobra.ExactArgs(1),
	}
	var config advisor.Config
	var seat advisor.Seat
	claim := arcade.Claim{ControllerKind: "agent"}
	flags, asJSON := cmd.Flags(), jsonFlag(cmd)
	flags.StringVar(&seat.SeatID, "seat", "", "the `SEAT` to take (default: the first open one)")
	flags.StringVar(&claim.ControllerID, "controller", "rung-agent", "the `ID` that the seat shows")
	flags.IntVar(&seat.MaxReviews, "max-reviews", 1000, "give up after so many reviews")
	flags.StringVar(&config.URL, "model-url", "", "the endpoint's base `URL` (default $RUNG_MODEL_URL)")
	flags.StringVar(&config.Name, "model", "", "the model's `NAME` (default $RUNG_MODEL)")
	flags.IntVar(&config.MaxCalls, "max-calls", 4, "calls for one review, with repairs and retries")
	flags.IntVar(&config.MaxTokens, "max-tokens", 100_000, "tokens for one review")
	flags.DurationVar(&config.Timeout, "timeout", 0, "for one call (default 20s)")

	return withArcade(cmd, func(cmd *cobra.Command, host *client.Arcade, args []string) error {
		if seat.MaxReviews < 1 {
			return misusef("--max-reviews must be at least 1")
		}
		model, err := advisor.New(config)
		if err != nil {
			return err
		}
		seat.Host, seat.MatchID = host, args[0]
		if seat.SeatID == "" {
			var seated arcade.Seated
			seated, err = host.Join(cmd.Context(), seat.MatchID, claim)
			seat.SeatID = seated.SeatID
		} else {
			_, err = host.Claim(cmd.Context(), seat.MatchID, seat.SeatID, claim)
		}
		if err != nil {
			return err
		}
		seat.Told = func(applied arcade.Applied, err error) {
			if err != nil {
				cmd.PrintErrln(plain(err.Error()))
				return
			}
			cmd.PrintErrln(plain(fmt.Sprintf("strategy %d %s: %s", applied.StrategyEpoch, applied.Status, applied.Reason)))
		}
		match, err := model.Play(cmd.Context(), seat)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, arcade.Seated{Match: match, SeatID: seat.SeatID})
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), plain(strings.TrimSpace(fmt.Sprintf("Played %s; the match is %s. %s", seat.SeatID, match.Status, match.Result))))
		return err
	})
}

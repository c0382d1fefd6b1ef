package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	live "github.com/rung-ladder/rung/arcade"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
)

func arcadeAgentCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "agent MATCH",
		Short: "Let a language model play a seat",
		Long: `Take a seat as an agent, and have a model write and review its strategy until the
match is over. The model is at an OpenAI-compatible endpoint; $RUNG_MODEL_KEY is its key.`,
		Example: "  rung arcade agent MATCH --model-url http://127.0.0.1:11434/v1 --model qwen3",
	})
	var model config.Model
	claim := arcade.Claim{ControllerKind: arcade.Agent}
	flags := cmd.Flags()
	seat := flags.String("seat", "", "the `SEAT` to take (default: the first open one)")
	flags.StringVar(&claim.ControllerID, "controller", "rung-agent", "the `ID` that the seat shows")
	maxReviews := flags.Int("max-reviews", 1000, "give up after so many reviews")
	flags.StringVar(&model.URL, "model-url", "", "the endpoint's base `URL` (default $RUNG_MODEL_URL)")
	flags.StringVar(&model.Name, "model", "", "the model's `NAME` (default $RUNG_MODEL)")
	flags.IntVar(&model.MaxCalls, "max-calls", 4, "calls for one review, with repairs and retries")
	flags.IntVar(&model.MaxTokens, "max-tokens", 100_000, "tokens for one review")
	timeout := flags.Duration("timeout", 0, "for one call (default 20s)")

	return withArcade(cmd, func(cmd *cobra.Command, host *client.Arcade, args []string) error {
		if *maxReviews < 1 {
			return cli.Misusef("--max-reviews must be at least 1")
		}
		model.TimeoutSeconds = timeout.Seconds()
		agent, err := live.NewAgent(withModelDefaults(model), *maxReviews, func(applied arcade.Applied, err error) {
			if err != nil {
				cmd.PrintErrln(plain(err.Error()))
				return
			}
			notice(cmd, "strategy %d %s: %s", applied.StrategyEpoch, applied.Status, applied.Reason)
		})
		if err != nil {
			return err
		}
		taken, err := takeSeat(cmd.Context(), host, args[0], *seat, claim)
		if err != nil {
			return err
		}
		match, err := agent.Play(cmd.Context(), host, args[0], taken)
		if err != nil {
			return err
		}
		line := fmt.Sprintf("Played %s; the match is %s. %s", taken, match.Status, match.Result)
		return showLine(cmd, arcade.Seated{Match: match, SeatID: taken}, "%s", strings.TrimSpace(line))
	})
}

// withModelDefaults takes from the environment what flags and rung.toml leave out.
func withModelDefaults(model config.Model) config.Model {
	model.URL = cmp.Or(model.URL, os.Getenv("RUNG_MODEL_URL"))
	model.Name = cmp.Or(model.Name, os.Getenv("RUNG_MODEL"))
	model.Key = cmp.Or(model.Key, os.Getenv("RUNG_MODEL_KEY"))
	return model
}

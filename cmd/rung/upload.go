package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func cartridgeUploadCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "upload GAME",
		Short: "Send a signed bundle to a server, and wait for its checks",
		Long: `Upload sends a bundle that a key which the server trusts has signed. A worker runs the
conformance suite on it; once it passes, seasons can use it with no restart. A head that
games.toml gives the game goes with it.`,
		Example: "  rung cartridge upload my-game/dist --key rung-data/trust.key",
	})
	keyFile := cmd.Flags().String("key", "", "sign what is sent with the private key in `FILE`")
	headFile := cmd.Flags().String("head", "", "a JSON `FILE` with the head, for a cartridge that declares none")
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		archive, head, err := archiveToUpload(cmd, args[0], *keyFile, *headFile)
		if err != nil {
			return err
		}
		taken, err := r.sendCartridge(cmd.Context(), archive, head, cmd.ErrOrStderr())
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return showLine(cmd, taken, "accepted %s, engine %s", taken.Game, taken.EngineDigest)
	})
}

// sendCartridge uploads a bundle, and fails unless it passes its checks. If it must wait for them, it tells notices.
func (r *remote) sendCartridge(ctx context.Context, archive []byte, head json.RawMessage, notices io.Writer) (client.Cartridge, error) {
	taken, err := r.UploadCartridgeWithHead(ctx, archive, head)
	if err == nil && taken.Status == client.Checking {
		fmt.Fprintln(notices, "Waiting for a worker to check it")
		taken, err = r.AwaitCartridge(ctx, taken.EngineDigest)
	}
	if err == nil && taken.Status == client.Refused {
		err = &client.Error{Code: taken.Code, Detail: taken.Detail}
	}
	return taken, err
}

func archiveToUpload(cmd *cobra.Command, game, keyFile, headFile string) (archive []byte, head json.RawMessage, err error) {
	l, err := openLocal()
	if err != nil {
		return nil, nil, err
	}
	defer l.Close()
	bundle, err := l.Find(cmd.Context(), game)
	if err != nil {
		return nil, nil, err
	}
	if headFile != "" {
		data, err := userfile.Read(headFile, 1<<16)
		if err != nil {
			return nil, nil, err
		}
		if err := userfile.JSON(headFile, data, &head); err != nil {
			return nil, nil, err
		}
	} else if given := bundle.GivenHead(); given != nil {
		if head, err = json.Marshal(given); err != nil {
			return nil, nil, err
		}
	}
	if keyFile != "" {
		key, err := trustkey.ReadPrivate(keyFile)
		if err != nil {
			return nil, nil, err
		}
		bundle = bundle.Sign(key)
	}
	archive, err = bundle.Archive()
	return archive, head, err
}

func boardsUploadCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:     "upload GAME/SEASON FILE...",
		Short:   "Add boards to a season",
		Long:    "Upload sends each board and waits for its verdict. A folder stands for its .json files.",
		Example: "  rung boards upload ants/spring boards/ --enable\n  rung boards upload ants/spring final.json --hidden",
	})
	var opts client.BoardOptions
	cmd.Flags().BoolVar(&opts.Enabled, "enable", false, "put them in play once they are accepted")
	cmd.Flags().BoolVar(&opts.Hidden, "hidden", false, "keep them secret until the finals, and play them there")
	return inSeason(cmd, func(cmd *cobra.Command, r *remote, season client.SeasonID, args []string) error {
		files, err := expandFolders(args, ".json")
		if err != nil {
			return err
		}
		if _, err := r.Season(cmd.Context(), season); err != nil {
			return err
		}
		accepted, outcome := []client.Board{}, error(nil)
		for _, name := range files {
			board, err := uploadBoard(cmd, r, season, name, opts)
			if err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "%s: %v\n", name, r.explain(err))
				outcome = cli.ErrReported
			} else if accepted = append(accepted, board); !asJSON(cmd) {
				fmt.Fprintf(cmd.OutOrStdout(), "%s: accepted as %s\n", name, plain(board.MapID))
			}
			if board.Idle != "" {
				cmd.PrintErrf("%s gets no matches for now: %s\n", plain(board.MapID), plain(board.Idle))
			}
		}
		if asJSON(cmd) {
			return errors.Join(printJSON(cmd, accepted), outcome)
		}
		return outcome
	})
}

func uploadBoard(cmd *cobra.Command, r *remote, season client.SeasonID, name string, opts client.BoardOptions) (client.Board, error) {
	data, err := userfile.Read(name, maxBoardFileBytes)
	if err != nil {
		return client.Board{}, err
	}
	board, err := r.UploadBoard(cmd.Context(), season, data, opts)
	if err == nil && board.Status == client.Checking {
		board, err = r.AwaitBoard(cmd.Context(), season, board.MapID)
	}
	if err == nil && board.Status == client.Refused {
		err = &client.Error{Code: board.Code, Detail: board.Detail}
	}
	return board, err
}

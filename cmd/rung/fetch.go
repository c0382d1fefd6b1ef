package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/fileset"
)

func fetchCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "fetch",
		Short: "Get ahead of time the outside files that Rung fetches on first use",
		Long: `Fetch Python, QuickJS and the code editor into the cache folder, and check each file by its hash.
They come from the server that you are signed in to, or else from the registries that pip and npm are set to.

For a machine with no network, write them to a folder with --to, carry that over, and read it there with --from.`,
		Example: "  rung fetch\n  rung fetch --to /media/stick/rung\n  rung fetch --from /media/stick/rung",
	})
	to := cmd.Flags().String("to", "", "also write the files to `DIR`")
	from := cmd.Flags().String("from", "", "read the files from `DIR`, and use no network")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *from == "" && cmd.Flags().Changed("from") || *to == "" && cmd.Flags().Changed("to") {
			return cli.Misusef("--from and --to each need a folder")
		}
		home, err := cli.Home()
		if err != nil {
			return err
		}
		fetcher := cli.Fetcher(signedInServer())
		var names []string
		for _, pin := range fetch.All() {
			if err := carry(cmd.Context(), fetcher, pin, *from, *to); err != nil {
				return err
			}
			names = append(names, pin.Name())
		}
		return showLine(cmd, map[string]any{"files": names}, "All %d files are in %s.", len(names), cmp.Or(*to, home))
	}
	return cmd
}

// carry brings one file into the cache folder, from a folder if one is named, and copies it to another if one is.
func carry(ctx context.Context, fetcher *fetch.Fetcher, pin fetch.Pin, from, to string) (err error) {
	var data []byte
	if from == "" {
		data, err = fetcher.Get(ctx, pin)
	} else if data, err = pin.ReadFile(filepath.Join(from, pin.Name())); err != nil {
		err = fmt.Errorf("%w; write the folder with `rung fetch --to` of this same release", err)
	}
	if err != nil {
		return err
	}
	if err := fetcher.Add(pin, data); err != nil || to == "" {
		return err
	}
	return fileset.Set{pin.Name(): data}.Write(to)
}

// signedInServer is the URL of the ladder that commands go to, or "" if none has been chosen.
func signedInServer() string {
	saved, _ := readLogins() // Commands that need the server report a damaged file.
	base, _, err := serverURL(cmp.Or(os.Getenv("RUNG_SERVER"), saved.Current))
	if err != nil {
		return ""
	}
	return base
}

package main

import (
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/soma/client"
)

func storageCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{Use: "storage", Short: "Show what you store on a server, and your quota", Example: "  rung storage"})
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, _ []string) error {
		use, err := r.MyStorage(cmd.Context())
		if err != nil {
			return err
		}
		return printStorage(cmd, use, true)
	})
}

func adminStorageCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use: "storage [HANDLE]", Short: "Show or set the storage quota of one account, or of all",
		Long: `Storage shows what an account stores, and its quota. Without a handle it is about the quota
of every account that has none of its own. Lowering a quota deletes nothing.`,
		Example: "  rung admin storage ada\n  rung admin storage ada --quota 50GiB\n  rung admin storage --quota 2GiB\n  rung admin storage ada --quota default",
	})
	quota := cmd.Flags().String("quota", "", "set the quota to `SIZE`, such as 50GiB, or back to \"default\"")
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) (err error) {
		handle := strings.Join(args, "")
		if len(args) == 1 && handle == "" {
			return cli.Misusef("the handle is empty; leave it out to mean every account")
		}
		if cmd.Flags().Changed("quota") {
			change := client.QuotaChange{Handle: handle}
			if change.Bytes, err = parseQuota(*quota); err != nil {
				return err
			}
			if _, err := r.SetQuota(cmd.Context(), change); err != nil {
				return err
			}
		}
		use, err := r.Storage(cmd.Context(), handle)
		if err != nil {
			return err
		}
		return printStorage(cmd, use, handle != "")
	})
}

// quotaPattern asks for a unit, since a bare number would be bytes, and allows no comma, which may mean either of two things.
var quotaPattern = regexp.MustCompile(`^(0|[0-9.]+ ?[A-Za-z]+)$`)

// parseQuota gives nil for the default.
func parseQuota(text string) (*int64, error) {
	const most = 1 << 50
	if strings.EqualFold(text, "default") {
		return nil, nil
	}
	bytes, err := humanize.ParseBytes(text)
	if err != nil || !quotaPattern.MatchString(text) || bytes > most {
		return nil, cli.Misusef(`--quota %q should be a size with its unit, such as 2.5GiB and at most 1PiB, or "default"`, text)
	}
	return new(int64(bytes)), nil
}

func printStorage(cmd *cobra.Command, use client.Storage, ofAccount bool) error {
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	rows := [][]any{{"Quota", size(use.QuotaBytes)}}
	if ofAccount {
		rows = append(rows,
			[]any{"Used", size(use.UsedBytes)},
			[]any{"  Entries", size(use.EntryBytes)},
			[]any{"  Studio", size(use.StudioBytes)},
			[]any{"  Live matches", size(use.LiveBytes)})
	}
	return showTable(cmd, use, rows)
}

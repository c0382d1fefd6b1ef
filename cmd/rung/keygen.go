package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/internal/trustkey"
)

func keygenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keygen [FILE]",
		Short: "Make a key that signs cartridges",
		Long: "Keygen writes an Ed25519 private key to FILE, by default rung.key, and its public half to FILE.pub.\n" +
			"It prints the public key, which a server must trust before it runs what the key has signed.",
		Example: "  rung keygen studio.key",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := append(args, "rung.key")[0]
		key, err := trustkey.Create(name)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists, and a key is never overwritten", name)
		} else if err != nil {
			return err
		}
		public := trustkey.EncodePublic(trustkey.Public(key))
		if err := os.WriteFile(name+".pub", []byte(public+"\n"), 0o644); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, map[string]string{"file": name, "public_key": public})
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s, to keep secret, and %[1]s.pub.\n", name)
		fmt.Fprintln(cmd.OutOrStdout(), public)
		return nil
	}
	return cmd
}

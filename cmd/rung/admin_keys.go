package main

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func adminKeysCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "keys", Short: "List, add and rotate the keys whose signatures let a cartridge run",
		Example: "  rung admin keys\n  rung admin keys add author.pub",
	}, func(ctx context.Context, r *remote, _ []string) ([]client.TrustKey, error) { return r.TrustKeys(ctx) },
		[]any{"KEY", "PUBLIC KEY", "LABEL", "ADDED", "RETIRED"}, func(k client.TrustKey) []any {
			return []any{k.KeyID, k.PublicKey, k.Label, localTime(&k.AddedAt), localTime(k.RetiredAt)}
		})
	var force bool
	retire := actCommand("admin keys", "retire KEY", "Stop trusting a key", func(ctx context.Context, r *remote, args []string) error {
		return r.RetireKey(ctx, args[0], force)
	})
	retire.Flags().BoolVar(&force, "force", false, "even if cartridges depend on it; they are quarantined")
	cmd.AddCommand(retire, actCommand("admin keys", "add PUBLIC-KEY-FILE", "Trust a key", trustFile), withRemote(&cobra.Command{
		Use:   "rotate KEY PRIVATE-KEY-FILE",
		Short: "Replace a key: trust the new one, sign the old one's cartridges with it, and retire the old one",
		Long: `Rotate can be run again if it is cut short, and the private key stays on this machine.
It vouches for all that the old key signed: if that key was stolen, use "retire --force"
and upload the cartridges that you know.`,
		Example: "  rung keygen new.key\n  rung admin keys rotate 3f9c0a1b2d4e5f60 new.key",
	}, rotateKey))
	return cmd
}

func trustFile(ctx context.Context, r *remote, args []string) error {
	data, err := userfile.Read(args[0], 1<<16)
	if err != nil {
		return err
	}
	key, err := trustkey.ParsePublic(args[0], data) // Read here, so that a private key is never sent.
	if err == nil {
		_, err = r.Trust(ctx, client.NewTrustKey{PublicKey: trustkey.EncodePublic(key), Label: filepath.Base(args[0])})
	}
	return err
}

func rotateKey(cmd *cobra.Command, r *remote, args []string) error {
	ctx := cmd.Context()
	key, err := trustkey.ReadPrivate(args[1])
	if err != nil {
		return err
	}
	public := trustkey.EncodePublic(trustkey.Public(key))
	all, rest, err := splitKeys(ctx, r, args[0], public)
	if err != nil {
		return err
	}
	if _, err := r.Trust(ctx, client.NewTrustKey{PublicKey: public, Label: filepath.Base(args[1])}); err != nil {
		return err
	}
	cartridges, err := r.Cartridges(ctx)
	if err != nil {
		return err
	}
	for _, c := range cartridges {
		if c.Status != client.Accepted {
			continue
		}
		archive, err := r.Bundle(ctx, c.EngineDigest)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Game, err)
		}
		bundle, err := cartridge.ReadArchive(archive)
		if err != nil || bundle.Verify(all) != nil || bundle.Verify(rest) == nil {
			continue
		}
		if archive, err = bundle.Sign(key).Archive(); err == nil {
			_, err = r.sendCartridge(ctx, archive, nil, io.Discard)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.Game, err)
		}
		fmt.Fprintln(cmd.OutOrStdout(), plain("signed "+c.Game+" "+c.EngineDigest))
	}
	return r.RetireKey(ctx, args[0], false)
}

// splitKeys returns the trusted keys with and without the one that is to go.
func splitKeys(ctx context.Context, r *remote, going, successor string) (all, rest []ed25519.PublicKey, err error) {
	keys, err := r.TrustKeys(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, k := range keys {
		public, err := trustkey.ParsePublic(k.KeyID, []byte(k.PublicKey))
		switch {
		case err != nil:
			return nil, nil, err
		case k.RetiredAt != nil:
		case k.KeyID != going:
			all, rest = append(all, public), append(rest, public)
		case k.PublicKey == successor:
			return nil, nil, cli.Misusef("the new key is the old one")
		default:
			all = append(all, public)
		}
	}
	if len(all) == len(rest) {
		return nil, nil, fmt.Errorf("the server trusts no key %q; `rung admin keys` lists them", going)
	}
	return all, rest, nil
}

func adminCartridgesCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{Use: "cartridges", Short: "List the server's cartridges", Example: "  rung admin cartridges"},
		func(ctx context.Context, r *remote, _ []string) ([]client.Cartridge, error) { return r.Cartridges(ctx) },
		[]any{"GAME", "ENGINE", "STATUS", "ADDED"}, func(c client.Cartridge) []any {
			if c.Active {
				c.Status += ", active"
			}
			return []any{c.Game, c.EngineDigest, c.Status + " " + c.Code, localTime(&c.AddedAt)}
		})
	return withVerbs(cmd, actCommand("admin cartridges", "activate ENGINE", "Make it the engine that new seasons of its game take",
		func(ctx context.Context, r *remote, args []string) error {
			return errOf(r.ActivateCartridge(ctx, args[0]))
		}))
}

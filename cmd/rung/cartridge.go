package main

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func cartridgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cartridge",
		Short:   "Build, test, sign and upload a game",
		Example: "  rung cartridge build my-game\n  rung cartridge sign my-game/dist --key rung.key",
	}
	return withVerbs(cmd,
		cartridgeNewCommand(),
		cartridgeBuildCommand(),
		cartridgeTestCommand(),
		cartridgeSignCommand(),
		cartridgeVerifyCommand(),
		cartridgeUploadCommand(),
		cartridgeCallCommand(),
	)
}

// printBundle reports what was done to the bundle at path.
func printBundle(cmd *cobra.Command, done, path string, bundle *cartridge.Bundle) error {
	result := map[string]string{"game": bundle.Slug, "path": path, "engine_digest": bundle.Digest, "files_digest": bundle.FilesDigest()}
	return showLine(cmd, result, "%s %s: %s %s, engine %s", done, path, bundle.Slug, bundle.Manifest.Version, bundle.Digest)
}

func cartridgeBuildCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "build [DIR]",
		Short: "Build a game's folder into a bundle",
		Long: "Build compiles the game whose cartridge.toml is in DIR, makes a component of it, checks its boards,\n" +
			"and writes both manifests, the reference observations, the baselines and the viewer beside it.",
		Example: "  rung cartridge build\n  rung cartridge build my-game --out my-game.tar.gz",
	})
	out := cmd.Flags().String("out", "", "the bundle's `PATH`, a folder or a .tar.gz (default DIR/dist)")
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		dir := append(args, ".")[0]
		bar := cli.Progress(-1, "building")
		bundle, err := kit.Build(cmd.Context(), l.box, cli.Fetcher(signedInServer()), dir)
		if err := errors.Join(err, bar.Close()); err != nil {
			return err
		}
		path := cmp.Or(*out, filepath.Join(dir, "dist"))
		if err := bundle.Save(path); err != nil {
			return err
		}
		return printBundle(cmd, "Built", path, bundle)
	})
}

func cartridgeSignCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "sign GAME",
		Short: "Sign a bundle's component and its files",
		Long: "Sign adds <component>.sig and bundle.sig to a bundle. Sign again after every build.\n" +
			"A game that is given by its slug needs --out.",
		Example: "  rung cartridge sign dist --key rung.key\n  rung cartridge sign dist --key rung.key --out my-game.tar.gz",
	})
	keyFile := cmd.Flags().String("key", "rung.key", "the private key's `FILE`, from rung keygen, OpenSSL or OpenSSH")
	out := cmd.Flags().String("out", "", "write the signed bundle to this `PATH`, a folder or a .tar.gz, and not in place")
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		if _, isSlug := l.Slug(args[0]); isSlug && *out == "" {
			return cli.Misusef("%q is a game's slug; say with --out where its signed bundle goes", args[0])
		}
		key, err := trustkey.ReadPrivate(*keyFile)
		if err != nil {
			return err
		}
		bundle, err := l.Find(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		path := cmp.Or(*out, args[0])
		if err := bundle.Sign(key).Save(path); err != nil {
			return err
		}
		return printBundle(cmd, "Signed", path, bundle)
	})
}

func cartridgeVerifyCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:     "verify GAME",
		Short:   "Check a bundle's signatures as a server does",
		Example: "  rung cartridge verify dist --key rung.key.pub",
	})
	keys := cmd.Flags().StringArray("key", []string{"rung.key.pub"}, "a trusted public `KEY`, or its file; may be repeated")
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		var trusted []ed25519.PublicKey
		for _, given := range *keys {
			key, err := readPublicKey(given)
			if err != nil {
				return err
			}
			trusted = append(trusted, key)
		}
		bundle, err := l.Find(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if err := bundle.Verify(trusted); err != nil {
			return reportRefusal(cmd, args[0], err)
		}
		return printBundle(cmd, "Verified", args[0], bundle)
	})
}

// readPublicKey takes a key's text, or else its file.
func readPublicKey(given string) (ed25519.PublicKey, error) {
	if key, err := trustkey.ParsePublic("", []byte(given)); err == nil {
		return key, nil
	}
	data, err := userfile.Read(given, 64<<10)
	if err != nil {
		return nil, err
	}
	return trustkey.ParsePublic(given, data)
}

// reportRefusal returns err with the file's name, having printed a refusal as
// JSON if that is asked for.
func reportRefusal(cmd *cobra.Command, file string, err error) error {
	refused, ok := refusal.As(err)
	if !asJSON(cmd) || !ok {
		return fmt.Errorf("%s: %w", file, err)
	}
	report := struct {
		Code     string            `json:"code"`
		Message  string            `json:"message"`
		Problems []refusal.Problem `json:"problems,omitempty"`
	}{refused.Code, refused.Detail, refused.Problems}
	return cmp.Or(printJSON(cmd, report), cli.ErrReported)
}

func cartridgeCallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "call GAME FUNCTION",
		Short: "Make one raw call to a cartridge",
		Long: "Call passes the JSON on standard input to worldgen, observe, step, finish or replay-decode, and prints the answer.\n" +
			"If the call fails, it prints CODE: message and exits with 1.",
		Example: `  echo '{"seeds":[7],"map":'"$(cat board.json)"'}' | rung cartridge call dist worldgen`,
	}
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		game, err := l.game(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		// One byte past the ceiling lets the sandbox refuse the request in its own words.
		input, err := io.ReadAll(io.LimitReader(os.Stdin, int64(game.Engine().Long().Limits().MaxRequestBytes)+1))
		if err != nil {
			return err
		}
		output, err := game.Call(cmd.Context(), strings.TrimPrefix(args[1], "tb."+game.Slug+"."), userfile.Text(input))
		var failure *sandbox.Error
		if errors.As(err, &failure) {
			return fmt.Errorf("%s: %s", failure.Code, failure.Message)
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", output)
		return err
	})
}

package node

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma"
)

// The files of a data folder.
const (
	TokenFile  = "admin.token"
	KeyFile    = "trust.key"
	ConfigFile = "rung.toml"
)

// A folder is a data folder that exists and can be written.
type folder string

func openFolder(dir string) (folder, error) {
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = folder(dir).write(".probe", nil)
	}
	if err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		return "", fmt.Errorf("cannot write in the data folder %s: %w; choose another with --data", dir, err)
	}
	_ = os.Remove(folder(dir).path(".probe")) // Another node may have been quicker.
	return folder(dir), nil
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// write replaces a file whole, and lets only its owner read it.
func (f folder) write(name string, data []byte) error {
	return cli.ReplacePrivately(f.path(name), func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

func (f folder) key() (ed25519.PrivateKey, error) {
	key, err := trustkey.ReadPrivate(f.path(KeyFile))
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if _, key, err = ed25519.GenerateKey(nil); err != nil {
		return nil, err
	}
	return key, f.write(KeyFile, trustkey.EncodePrivate(key))
}

// RecoverAdmin gives an operator whom nobody can let in the account "admin" back,
// and writes its new token in a data folder.
func RecoverAdmin(ctx context.Context, pool *pgxpool.Pool, dir string) error {
	data, err := openFolder(dir)
	if err != nil {
		return err
	}
	token, err := soma.RecoverAdmin(ctx, pool)
	if err != nil {
		return err
	}
	return data.write(TokenFile, []byte(token+"\n"))
}

// furnish makes what a new ladder lacks. Each step can be cut short and run again.
func (n *Node) furnish(ctx context.Context, data folder, opts Options) (err error) {
	if n.Key, err = data.key(); err != nil {
		return err
	}
	if err := n.server.Trust(ctx, trustkey.Public(n.Key), KeyFile+" of a server"); err != nil {
		return err
	}
	saved, err := os.ReadFile(data.path(TokenFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	previous := strings.TrimSpace(string(userfile.Text(saved)))
	if n.AdminToken, err = n.server.AdminToken(ctx, previous); err != nil {
		return err
	}
	if n.AdminToken == "" {
		opts.Log.Info("the account admin is suspended, demoted or deleted, so " + TokenFile + " has no power; if no admin can sign in, run rung admin recover")
	} else if n.AdminToken != previous {
		if err := data.write(TokenFile, []byte(n.AdminToken+"\n")); err != nil {
			return err
		}
	}
	for _, game := range opts.Games {
		bundle, err := cartridge.Read(game.Files)
		if err == nil {
			err = n.server.Install(ctx, bundle.Sign(n.Key), opts.Demo, game.FormerEngines()...)
		}
		if errors.As(err, new(*refusal.Error)) { // Such as when an admin has retired the node's key.
			opts.Log.Warn("a built-in game is not installed", "game", game.Slug, "cause", err)
		} else if err != nil {
			return fmt.Errorf("installing %s: %w", game.Slug, err)
		}
	}
	return nil
}

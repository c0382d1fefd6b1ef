package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

const maxLoginsBytes = 1 << 20

// logins are the tokens that `rung login` has saved, by server.
type logins struct {
	Current string            `json:"current"`
	Tokens  map[string]string `json:"tokens"`
}

func loginsPath() (string, error) {
	if home := os.Getenv("RUNG_HOME"); home != "" {
		return filepath.Join(home, "logins.json"), nil
	}
	config, err := os.UserConfigDir()
	return filepath.Join(config, "rung", "logins.json"), err
}

func readLogins() (logins, error) {
	saved := logins{Tokens: map[string]string{}}
	name, err := loginsPath()
	if err != nil { // With no home folder, nothing was ever saved.
		return saved, nil
	}
	data, err := userfile.Read(name, maxLoginsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	if err == nil {
		err = userfile.StrictJSON(name, data, &saved)
	}
	if saved.Tokens == nil {
		saved.Tokens = map[string]string{}
	}
	return saved, err
}

func (l logins) save() error {
	name, err := loginsPath()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return cli.ReplacePrivately(name, func(file *os.File) error { return json.NewEncoder(file).Encode(l) })
}

// serverURL reads an address as people type it. Without a scheme it is https, except on this machine.
func serverURL(text string) (base string, local bool, err error) {
	text = strings.TrimSpace(text)
	scheme, rest, found := strings.Cut(text, "://")
	if !found {
		scheme, rest = "", text
	}
	u, err := url.Parse("//" + rest)
	if scheme = strings.ToLower(scheme); err != nil || u.Hostname() == "" || found && scheme != "http" && scheme != "https" {
		return "", false, cli.Misusef("%q should look like https://ladder.example", text)
	}
	addr, _ := netip.ParseAddr(u.Hostname())
	local = addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
	if !found && local {
		scheme = "http"
	}
	return cmp.Or(scheme, "https") + "://" + strings.ToLower(u.Host), local, nil
}

// A remote is a server, called as whoever the user is there.
type remote struct {
	*client.Client
	url, token string
	// notices is told when the server is busy and the command waits.
	notices io.Writer
}

func newRemote(url, token string) *remote {
	r := &remote{url: url, token: token, notices: io.Discard}
	r.Client = client.New(url, client.Options{Token: token, Patient: true, Waiting: r.noteWait})
	return r
}

// noteWait passes over a rate limit, which is waited out in a moment.
func (r *remote) noteWait(refusal *client.Error) {
	if refusal.Code == "busy" {
		fmt.Fprintf(r.notices, "The server is busy: %s. Waiting to try again\n", plain(refusal.Detail))
	}
}

// withRemote adds --server and --token-file to cmd, and makes body its code.
func withRemote(cmd *cobra.Command, body func(*cobra.Command, *remote, []string) error) *cobra.Command {
	server := cmd.Flags().String("server", "", "the server's `URL` (default $RUNG_SERVER, else that of the last login, else this machine)")
	tokenFile := cmd.Flags().String("token-file", "", "read the token from `FILE` (default $RUNG_TOKEN, else that of the login, else "+
		filepath.Join(defaultData, node.TokenFile)+" for this machine)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := findRemote(*server, *tokenFile)
		if err != nil {
			return err
		}
		r.notices = cmd.ErrOrStderr()
		return r.explain(body(cmd, r, args))
	}
	return cmd
}

// chooseServer returns the saved logins, and the server that was named or else the usual one.
func chooseServer(named string) (saved logins, base string, local bool, err error) {
	if saved, err = readLogins(); err == nil {
		base, local, err = serverURL(cmp.Or(named, os.Getenv("RUNG_SERVER"), saved.Current, node.DefaultListen))
	}
	return saved, base, local, err
}

func findRemote(server, tokenFile string) (*remote, error) {
	saved, base, local, err := chooseServer(server)
	if err != nil {
		return nil, err
	}
	token := cmp.Or(strings.TrimSpace(os.Getenv("RUNG_TOKEN")), saved.Tokens[base])
	switch {
	case tokenFile != "":
		token, err = readSecret(tokenFile)
	case token == "" && local: // The admin token never leaves this machine unasked.
		token, _ = readSecret(filepath.Join(defaultData, node.TokenFile))
	}
	return newRemote(base, token), err
}

func readSecret(name string) (string, error) {
	data, err := userfile.Read(name, 4096)
	secret := strings.TrimSpace(string(userfile.Text(data)))
	if err == nil && len(strings.Fields(secret)) != 1 {
		err = fmt.Errorf("%s: a token file holds the token and nothing else", name)
	}
	return secret, err
}

// explain says what to do about a failure to reach the server or to be known by it.
func (r *remote) explain(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s: %w; name the server with --server", r.url, failure.Err)
	}
	refusal, refused := errors.AsType[*client.Error](err)
	switch {
	case !refused:
		return err
	case refusal.Status == http.StatusUnauthorized && refusal.Code != "wrong_password":
		return fmt.Errorf("%s: not signed in at %s; run `rung login %[2]s`", plain(refusal.Code), r.url)
	case refusal.Code == "scope_required" && strings.Contains(refusal.Detail, "admin"):
		return fmt.Errorf("%s; run `rung login %s` as an admin or, beside `rung up`, add --token-file %s",
			plain(err.Error()), r.url, filepath.Join(defaultData, node.TokenFile))
	case refusal.Code == "scope_required":
		return fmt.Errorf("%s; `rung login %s` gets one that has it", plain(err.Error()), r.url)
	}
	return errors.New(plain(err.Error()))
}

// parseSeason reads GAME/SEASON.
func parseSeason(text string) (client.SeasonID, error) {
	game, slug, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "/")
	if game == "" || slug == "" {
		return client.SeasonID{}, cli.Misusef("%q should name a game and a season, as GAME/SEASON", text)
	}
	return client.SeasonID{Game: game, Slug: slug}, nil
}

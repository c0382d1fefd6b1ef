package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func loginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Sign in to a server, for submit, season and admin",
		Long: `Login trades your password for an API token, and saves the token where only you can
read it. Without a terminal it reads the password from standard input. If you sign in
through GitHub or another provider, make a token on your account's page and use --with-token.`,
		Example: "  rung login https://ladder.example\n  rung login --handle ada --sign-up\n  rung login --with-token < rung-data/admin.token",
	}
	handle := cmd.Flags().String("handle", "", "your `HANDLE` (default: ask)")
	signUp := cmd.Flags().Bool("sign-up", false, "make the account first")
	withToken := cmd.Flags().Bool("with-token", false, "ask for an API token instead of a password")
	cmd.MarkFlagsMutuallyExclusive("with-token", "handle")
	cmd.MarkFlagsMutuallyExclusive("with-token", "sign-up")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		saved, base, _, err := chooseServer(cmp.Or(args...))
		if err != nil {
			return err
		}
		ask, server := asker(cmd), newRemote(base, "")
		var token string
		if *withToken {
			token, err = ask("Token", true)
		} else {
			token, err = tradePassword(cmd, server, ask, *handle, *signUp)
		}
		if err != nil {
			return server.explain(err)
		}
		token = strings.TrimSpace(token)
		me, err := newRemote(base, token).Me(cmd.Context())
		if err != nil {
			return server.explain(err)
		}
		saved.Current, saved.Tokens[base] = base, token
		if err := saved.save(); err != nil {
			return err
		}
		return printLine(cmd, "Signed in at %s as %s", base, me.Handle)
	}
	return cmd
}

// asker returns a function that asks for one line, and hides a secret one at a terminal.
func asker(cmd *cobra.Command) func(prompt string, secret bool) (string, error) {
	lines, stdin := bufio.NewReader(io.LimitReader(os.Stdin, 1<<16)), int(os.Stdin.Fd())
	return func(prompt string, secret bool) (string, error) {
		if term.IsTerminal(stdin) {
			fmt.Fprint(cmd.ErrOrStderr(), prompt, ": ")
			if secret {
				defer fmt.Fprintln(cmd.ErrOrStderr())
				typed, err := term.ReadPassword(stdin)
				return string(typed), err
			}
		}
		line, err := lines.ReadBytes('\n')
		if answer := strings.TrimRight(string(userfile.Text(line)), "\r\n"); answer != "" {
			return answer, nil
		}
		if err == nil || errors.Is(err, io.EOF) {
			err = cli.Misusef("no %s was given", strings.ToLower(prompt))
		}
		return "", err
	}
}

// tradePassword signs in just long enough to make a token with the account's powers.
func tradePassword(cmd *cobra.Command, server *remote, ask func(string, bool) (string, error), handle string, signUp bool) (_ string, err error) {
	ctx := cmd.Context()
	if handle == "" {
		if handle, err = ask("Handle", false); err != nil {
			return "", err
		}
	}
	password, err := ask("Password", true)
	if err != nil {
		return "", err
	}
	anonymous := client.New(server.url, client.Options{}) // A lockout is reported, not sat out.
	var session client.SignedIn
	if signUp {
		session, err = anonymous.SignUp(ctx, client.NewUser{Credentials: client.Credentials{Handle: handle, Password: password}})
	} else {
		session, err = anonymous.SignIn(ctx, handle, password)
	}
	if err != nil {
		return "", err
	}
	host, _ := os.Hostname()
	wanted := client.NewToken{Name: fmt.Sprintf("rung login on %.60s", host), Scopes: []string{"read", "submit"}}
	if session.User.Role == "admin" || len(session.User.Administers) > 0 {
		wanted.Scopes = append(wanted.Scopes, "admin")
	}
	signedIn := newRemote(server.url, session.Token)
	token, err := signedIn.CreateToken(ctx, wanted)
	return token.Token, errors.Join(err, signedIn.SignOut(ctx))
}

func logoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "logout [URL]",
		Short:   "Revoke and forget the token that login saved",
		Example: "  rung logout",
	}
	keep := cmd.Flags().Bool("keep-token", false, "forget the token here, and leave it working elsewhere")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		saved, base, _, err := chooseServer(cmp.Or(args...))
		if err != nil {
			return err
		}
		if saved.Tokens[base] == "" {
			return fmt.Errorf("there is no login for %s", base)
		}
		if server := newRemote(base, saved.Tokens[base]); !*keep {
			if err := server.SignOut(cmd.Context()); err != nil && client.StatusOf(err) != 401 {
				return fmt.Errorf("%w; --keep-token forgets the token all the same", err)
			}
		}
		delete(saved.Tokens, base)
		if saved.Current == base {
			saved.Current = ""
		}
		return saved.save()
	}
	return cmd
}

func joinCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "join LINK",
		Short:   "Join a course with the account that you have, by your invitation link",
		Long:    "If you have no account on that server, open the link in a browser instead.",
		Example: "  rung join 'https://ladder.example/join?token=...'",
	}
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		address, err := url.Parse(strings.TrimSpace(args[0]))
		if err != nil || address.Query().Get("token") == "" {
			return cli.Misusef("give the whole link, which ends with /join?token=...")
		}
		link, err := r.AcceptLink(cmd.Context(), address.Query().Get("token"))
		if err != nil {
			return err
		}
		return printLine(cmd, "%s is now in %s (%s).", link.Handle, link.SeasonName, link.Season)
	})
}

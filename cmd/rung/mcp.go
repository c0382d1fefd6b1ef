package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/mcptools"
	"github.com/rung-ladder/rung/arcade/skill"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/soma/client"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer a server to a language model, as MCP tools",
		Long: `Serve the Model Context Protocol on standard input and output, with tools that play
and write live games, and read and enter ladders. They act under your token.

With --listen it serves streamable HTTP, and each request acts under its own
bearer token and never under yours.`,
		Example: "  rung mcp --server https://ladder.example\n  rung mcp --listen 127.0.0.1:8090\n  rung mcp --skill > SKILL.md",
		Args:    cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", "", "serve streamable HTTP at `ADDR`")
	printSkill := cmd.Flags().Bool("skill", false, "print SKILL.md, which teaches an agent to play and to write games")
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, _ []string) error {
		if *printSkill {
			_, err := fmt.Fprint(cmd.OutOrStdout(), skill.Text)
			return err
		}
		l, err := openLocal()
		if err != nil {
			return err
		}
		defer l.Close()
		server := mcptools.New(mcpConfig(l, r, *listen != ""))
		if *listen != "" {
			return listenMCP(cmd, *listen, server)
		}
		if err := server.Run(cmd.Context(), &mcp.StdioTransport{}); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	})
}

func mcpConfig(l *local, r *remote, overHTTP bool) mcptools.Config {
	var checking sync.Mutex // A check takes a core, and shares the registry.
	config := mcptools.Config{
		Version: version(),
		Connect: func(token string) (*client.Client, *client.Arcade) {
			c := r.Client
			if overHTTP {
				c = newRemote(r.url, token).Client
			}
			return c, c.Arcade()
		},
		Check: func(ctx context.Context, server *client.Client, id client.SeasonID, files cartridge.EntryFiles) (any, error) {
			if overHTTP { // This machine works only for those whom the server knows.
				if _, err := server.Me(ctx); err != nil {
					return nil, err
				}
			}
			checking.Lock()
			defer checking.Unlock()
			game, season, err := l.seasonOf(ctx, server, id)
			if err != nil {
				return nil, err
			}
			return l.check(ctx, game, season, files)
		},
	}
	if !overHTTP {
		config.Read = func(ctx context.Context, path string) (cartridge.EntryFiles, error) {
			return packing.Entry(ctx, []string{path})
		}
	}
	return config
}

func listenMCP(cmd *cobra.Command, addr string, tools *mcp.Server) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "MCP at http://%s/\n", listener.Addr())
	server := &http.Server{Handler: mcptools.Handler(tools, false), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute}
	defer context.AfterFunc(cmd.Context(), func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade"
	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/internal/entry"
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
	}
	listen := cmd.Flags().String("listen", "", "serve streamable HTTP at `ADDR`")
	printSkill := cmd.Flags().Bool("skill", false, "print SKILL.md, which teaches an agent to play and to write games")
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, _ []string) error {
		if *printSkill {
			_, err := fmt.Fprint(cmd.OutOrStdout(), arcade.Skill())
			return err
		}
		l, err := openLocal()
		if err != nil {
			return err
		}
		defer l.Close()
		l.server = r.url
		var listener net.Listener
		connect := func(string) *client.Client { return r.Client }
		if *listen != "" {
			if listener, err = net.Listen("tcp", *listen); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "MCP at http://%s/\n", listener.Addr())
			connect = func(token string) *client.Client { return newRemote(r.url, token).Client }
		}
		return arcade.ServeMCP(cmd.Context(), listener, version(), connect, &localEntries{local: l})
	})
}

// localEntries reads and checks entries for the MCP tools.
type localEntries struct {
	local *local
	// checking lets one check run at a time: it takes a core, and shares the registry.
	checking sync.Mutex
}

func (*localEntries) Read(ctx context.Context, path string) (entry.Entry, error) {
	found, err := packing.Entry(ctx, []string{path}, io.Discard)
	return found.Entry, err
}

func (e *localEntries) Check(ctx context.Context, server *client.Client, id client.SeasonID, files entry.Entry) (any, error) {
	e.checking.Lock()
	defer e.checking.Unlock()
	contest, err := e.local.contestOf(ctx, server, id)
	if err != nil {
		return nil, err
	}
	return e.local.check(ctx, contest, files)
}

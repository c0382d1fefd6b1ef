// Package arcade is live play: the catalog of games, their tables, the Common
// Arcade API, its pages, Studio, and the tools for agents. It is a part of a ladder's server.
package arcade

import (
	"cmp"
	"context"
	"io/fs"
	"net"
	"os"
	"strings"

	"github.com/rung-ladder/rung/arcade/internal/host"
	"github.com/rung-ladder/rung/arcade/internal/pages"
	"github.com/rung-ladder/rung/arcade/internal/studio"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma"
)

// Part returns live play for [soma.Config]. Its bots draw on memory. Examples has
// a folder for each JavaScript game to publish at the start, and may be nil.
func Part(settings config.File, memory *budget.Memory, examples fs.FS) soma.Part {
	return func(ctx context.Context, frame soma.Frame) (func(context.Context, net.Addr) error, error) {
		server, err := host.New(ctx, frame, settings.Arcade, memory, examples)
		if err != nil {
			return nil, err
		}
		pages.Add(frame.Pages)
		studio.Add(frame.Pages, frame.Fetcher)
		run := func(ctx context.Context, address net.Addr) error {
			return server.Run(ctx, cmp.Or(strings.TrimRight(settings.Arcade.AdvertiseURL, "/"), urlOf(address)))
		}
		return run, addAgents(frame, server, settings.Model)
	}
}

// urlOf is where other servers reach one that listens at address, or "" if that is not known.
func urlOf(address net.Addr) string {
	if address == nil {
		return ""
	}
	name, port, err := net.SplitHostPort(address.String())
	if net.ParseIP(name).IsUnspecified() {
		name, err = os.Hostname()
	}
	if err != nil {
		return ""
	}
	return "http://" + net.JoinHostPort(name, port)
}

package cartridge

import (
	"encoding/json"
	"math"
	"net/url"

	"github.com/rung-ladder/rung/cartridge/internal/tree"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
)

const (
	defaultMaxTurns = 1000

	maxTurns  = 1_000_000
	maxTurnMS = 60_000
	maxSide   = 1 << 15
)

// parseManifest ignores unknown keys, which other hosts may define.
func parseManifest(data []byte, problems *[]refusal.Problem) (manifest.Manifest, *model.Head, error) {
	var document any
	if err := userfile.JSON(manifestFile, data, &document); err != nil {
		return manifest.Manifest{}, nil, err
	}
	root := tree.Root(manifestFile, document, problems).Require().Object()

	var m manifest.Manifest
	var ok bool
	if m.Game, ok = root.Key("game").Require().Text(); ok && !manifest.IsSlug(m.Game) {
		root.Key("game").Report(tree.Invalid, "%.64q must be a lower-case letter, then at most 63 of a-z, 0-9 and -", m.Game)
		m.Game = ""
	}
	if m.Name, ok = root.Key("name").Words(); !ok {
		m.Name = m.Game
	}
	m.Version, _ = root.Key("version").Require().Words()
	if m.ABI = number(root.Key("abi").Require(), math.MaxInt32, 1); m.ABI != 1 {
		root.Key("abi").Report(tree.Invalid, "%d is not supported; this host runs 1", m.ABI)
	}
	m.Limits = readLimits(root.Key("limits").Object())
	m.Budgets.AdapterOpsMax = int64(number(root.Key("budgets").Object().Key("adapter_ops_max"), math.MaxInt32, 1_000_000))
	head := readHead(root.Key("head"))
	m.Head = head.Source()
	m.Symmetric = root.Key("symmetric").Bool() || !root.Key("symmetric").Present()
	schemas := root.Key("schemas").Object()
	m.Schemas = manifest.Schemas{View: text(schemas.Key("view").Object()), Action: text(schemas.Key("action").Object())}
	m.Boards = readListings(root.Key("maps"))
	m.About = readAbout(root.Key("about").Object())
	return m, head, nil
}

// number reads a whole number from 1 to most.
func number(node tree.Node, most int64, otherwise int) int {
	if value, ok := node.Int(1, most); ok {
		return int(value)
	}
	return otherwise
}

func text(node tree.Node) json.RawMessage {
	if !node.Present() {
		return nil
	}
	data, _ := rawjson.Encode(node.Value) // It was decoded from JSON.
	return data
}

func readLimits(node tree.Node) manifest.Limits {
	boards := node.Key("boards").Object()
	return manifest.Limits{
		MaxTurns: number(node.Key("max_turns"), maxTurns, defaultMaxTurns),
		TurnMS:   number(node.Key("turn_ms"), maxTurnMS, 1000),
		Boards: manifest.BoardLimits{
			Players:  readRange(boards.Key("players"), manifest.MaxSeats),
			Sides:    readRange(boards.Key("sides"), maxSide),
			CellsMax: number(boards.Key("cells_max"), maxSide*maxSide, 0),
		},
	}
}

func readRange(node tree.Node, most int64) [2]int {
	if !node.Present() {
		return [2]int{}
	}
	if list, _ := node.Value.([]any); len(list) != 2 {
		node.Report(tree.Invalid, "must be [least, most]")
		return [2]int{}
	}
	ends := node.Items()
	low, high := number(ends[0], most, 1), number(ends[1], most, int(most))
	if low > high {
		node.Report(tree.Invalid, "its least, %d, is above its most, %d", low, high)
	}
	return [2]int{low, high}
}

func readHead(node tree.Node) *model.Head {
	if !node.Present() {
		return nil
	}
	head, err := model.ParseHead(text(node))
	if err != nil {
		node.Report(tree.Invalid, "%v", err)
	}
	return head
}

func readListings(node tree.Node) []manifest.BoardListing {
	listings := []manifest.BoardListing{}
	seen := map[string]bool{}
	for _, item := range node.Items() {
		item.Object()
		listing := manifest.BoardListing{
			Players: number(item.Key("players").Require(), manifest.MaxSeats, 0),
			Rows:    number(item.Key("rows"), maxSide, 0),
			Cols:    number(item.Key("cols"), maxSide, 0),
		}
		var ok bool
		if listing.ID, ok = item.Key("id").Require().Words(); ok && seen[listing.ID] {
			item.Key("id").Report(tree.Duplicate, "%.64q is listed twice", listing.ID)
		}
		seen[listing.ID] = true
		if listing.SHA256, ok = item.Key("sha256").Require().Text(); ok && !digest.Valid(listing.SHA256) {
			item.Key("sha256").Report(tree.Invalid, "must be sha256: and 64 lower-case hex digits")
		}
		listings = append(listings, listing)
	}
	return listings
}

func readAbout(node tree.Node) manifest.About {
	var about manifest.About
	about.Tagline, _ = node.Key("tagline").Text()
	about.Provenance, _ = node.Key("provenance").Text()
	for _, item := range node.Key("story").Items() {
		paragraph, _ := item.Text()
		about.Story = append(about.Story, paragraph)
	}
	for _, item := range node.Key("links").Items() {
		label, _ := item.Object().Key("label").Require().Words()
		href, ok := item.Key("href").Require().Text()
		if address, err := url.Parse(href); ok && (err != nil || address.Scheme != "https" || address.Host == "") {
			item.Key("href").Report(tree.Invalid, "must be an https address")
		}
		about.Links = append(about.Links, manifest.Link{Label: label, Href: href})
	}
	return about
}

package cartridge

import (
	"encoding/json"
	"math"
	"net/url"
	"regexp"

	"github.com/rung-ladder/rung/cartridge/internal/rawjson"
	"github.com/rung-ladder/rung/cartridge/internal/tree"
	"github.com/rung-ladder/rung/internal/policy"
	"github.com/rung-ladder/rung/internal/userfile"
)

// Manifest is cartridge.json, which registers a game.
type Manifest struct {
	// Game is the slug: the functions are tb.<Game>.<label>.
	Game string `json:"game"`
	// Name is the title that people see. It defaults to the slug.
	Name    string  `json:"name"`
	Version string  `json:"version"`
	ABI     int     `json:"abi"`
	Limits  Limits  `json:"limits"`
	Budgets Budgets `json:"budgets"`
	// Head turns a model's outputs into an action. Without one, only programs
	// can play.
	Head *policy.Head `json:"head,omitempty"`
	// Symmetric is whether every seat has the same chances. Default true.
	Symmetric bool    `json:"symmetric"`
	Schemas   Schemas `json:"schemas,omitzero"`
	// Boards lists the boards in the bundle.
	Boards []BoardListing `json:"maps"`
	About  About          `json:"about,omitzero"`
}

// Limits are a game's defaults for a match, and its bounds on a board.
type Limits struct {
	// MaxTurns defaults to 1,000.
	MaxTurns int `json:"max_turns"`
	// TurnMS sets a seat's budget of work for one turn. Default 1,000.
	TurnMS int         `json:"turn_ms"`
	Boards BoardLimits `json:"boards,omitzero"`
}

// BoardLimits are inclusive bounds on any board. A zero field bounds nothing.
type BoardLimits struct {
	Players  [2]int `json:"players,omitzero"`
	Sides    [2]int `json:"sides,omitzero"`
	CellsMax int    `json:"cells_max,omitzero"`
}

// Budgets bound a model's adapters.
type Budgets struct {
	// AdapterOpsMax is for one input on one turn. Default 1,000,000.
	AdapterOpsMax int64 `json:"adapter_ops_max"`
}

// Schemas are JSON Schemas of what a seat sees and answers. Each is optional.
type Schemas struct {
	View   json.RawMessage `json:"view,omitempty"`
	Action json.RawMessage `json:"action,omitempty"`
}

// A BoardListing names a board of the bundle and pins its bytes.
type BoardListing struct {
	ID      string `json:"id"`
	Players int    `json:"players"`
	Rows    int    `json:"rows,omitzero"`
	Cols    int    `json:"cols,omitzero"`
	SHA256  string `json:"sha256"`
}

// About describes a game in plain text.
type About struct {
	Tagline    string   `json:"tagline,omitempty"`
	Provenance string   `json:"provenance,omitempty"`
	Story      []string `json:"story,omitempty"`
	Links      []Link   `json:"links,omitempty"`
}

// A Link always has an https address.
type Link struct {
	Label string `json:"label"`
	Href  string `json:"href"`
}

const (
	defaultMaxTurns = 1000

	maxTurns  = 1_000_000
	maxTurnMS = 60_000
	maxSeats  = 64
	maxSide   = 1 << 15
)

var (
	slugPattern   = regexp.MustCompile(`^[a-z][a-z0-9-]{0,63}$`)
	digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// parseManifest ignores unknown keys, which other hosts may define.
func parseManifest(data []byte, problems *[]tree.Problem) (Manifest, error) {
	var document any
	if err := userfile.JSON(manifestFile, data, &document); err != nil {
		return Manifest{}, err
	}
	root := tree.Root(manifestFile, document, problems).Require().Object()

	var m Manifest
	var ok bool
	if m.Game, ok = root.Key("game").Require().Text(); ok && !slugPattern.MatchString(m.Game) {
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
	m.Head = readHead(root.Key("head"))
	m.Symmetric = root.Key("symmetric").Bool() || !root.Key("symmetric").Present()
	schemas := root.Key("schemas").Object()
	m.Schemas = Schemas{View: text(schemas.Key("view").Object()), Action: text(schemas.Key("action").Object())}
	m.Boards = readListings(root.Key("maps"))
	m.About = readAbout(root.Key("about").Object())
	return m, nil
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

func readLimits(node tree.Node) Limits {
	boards := node.Key("boards").Object()
	return Limits{
		MaxTurns: number(node.Key("max_turns"), maxTurns, defaultMaxTurns),
		TurnMS:   number(node.Key("turn_ms"), maxTurnMS, 1000),
		Boards: BoardLimits{
			Players:  readRange(boards.Key("players"), maxSeats),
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

func readHead(node tree.Node) *policy.Head {
	if !node.Present() {
		return nil
	}
	head, err := policy.ParseHead(text(node))
	if err != nil {
		node.Report(tree.Invalid, "%v", err)
	}
	return head
}

func readListings(node tree.Node) []BoardListing {
	listings := []BoardListing{}
	seen := map[string]bool{}
	for _, item := range node.Items() {
		item.Object()
		listing := BoardListing{
			Players: number(item.Key("players").Require(), maxSeats, 0),
			Rows:    number(item.Key("rows"), maxSide, 0),
			Cols:    number(item.Key("cols"), maxSide, 0),
		}
		var ok bool
		if listing.ID, ok = item.Key("id").Require().Words(); ok && seen[listing.ID] {
			item.Key("id").Report(tree.Duplicate, "%.64q is listed twice", listing.ID)
		}
		seen[listing.ID] = true
		if listing.SHA256, ok = item.Key("sha256").Require().Text(); ok && !digestPattern.MatchString(listing.SHA256) {
			item.Key("sha256").Report(tree.Invalid, "must be sha256: and 64 lower-case hex digits")
		}
		listings = append(listings, listing)
	}
	return listings
}

func readAbout(node tree.Node) About {
	var about About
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
		about.Links = append(about.Links, Link{label, href})
	}
	return about
}

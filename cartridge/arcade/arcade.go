// Package arcade is the vocabulary of the Common Arcade protocol, v0alpha1: game
// documents, manifests, matches, frames and replays, with the canonical JSON
// that they are hashed in. Servers and clients share these types.
//
// Other clients reject an object with a key that they do not know, so nothing
// may be added to a type marked closed. The manual is docs/arcade.md.
package arcade

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// The protocol's versions.
const (
	APIVersion     = "io.agentcommons.arcade/v0alpha1"
	WireVersion    = "v0alpha1"
	RuntimeVersion = "0.1.0-v0alpha1"
)

// Scopes that a token may hold.
const (
	ScopeProjectsRead  = "projects:read"
	ScopeProjectsWrite = "projects:write"
	ScopePublish       = "releases:publish"
	ScopePlay          = "matches:play"
	ScopeKeys          = "keys:manage"
)

// NewID returns the prefix, an underscore and 96 random bits.
func NewID(prefix string) string {
	var random [12]byte
	rand.Read(random[:])
	return prefix + "_" + hex.EncodeToString(random[:])
}

// Suffix returns an id without its prefix.
func Suffix(id string) string {
	_, suffix, _ := strings.Cut(id, "_")
	return suffix
}

// Now is the time as the protocol writes it: in UTC, to the millisecond.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// A Problem is a refused request. Closed.
type Problem struct {
	Type              string      `json:"type" format:"uri"`
	Title             string      `json:"title"`
	Status            int         `json:"status" minimum:"400" maximum:"599"`
	Detail            string      `json:"detail" minLength:"1"`
	Code              string      `json:"code" pattern:"^[A-Z][A-Z0-9_]+$"`
	RequestID         string      `json:"requestId"`
	Retryable         bool        `json:"retryable"`
	RetryAfterSeconds int         `json:"retryAfterSeconds,omitempty"`
	Violations        []Violation `json:"violations,omitempty"`
	ResourceVersion   string      `json:"resourceVersion,omitempty" doc:"The current revision, after a stale If-Match."`
}

// A Violation is one mistake in a request's body.
type Violation struct {
	Field   string `json:"field" doc:"A dotted path, or body."`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (p *Problem) Error() string { return p.Code + ": " + p.Detail }

// Refuse returns a Problem of that status and code.
func Refuse(status int, code, format string, args ...any) *Problem {
	words := strings.ToLower(code)
	p := &Problem{
		Type:   "https://arcade.agentcommons.io/problems/" + strings.ReplaceAll(words, "_", "-"),
		Title:  code[:1] + strings.ReplaceAll(words[1:], "_", " "),
		Status: status, Code: code, Detail: fmt.Sprintf(format, args...),
	}
	if status == 429 || status == 503 {
		p.Retryable, p.RetryAfterSeconds = true, 1
	}
	return p
}

// Invalid returns the Problem of a body with those mistakes.
func Invalid(violations ...Violation) *Problem {
	violations = violations[:min(len(violations), 20)]
	lines := make([]string, len(violations))
	for i, v := range violations {
		lines[i] = v.Field + ": " + v.Message
	}
	p := Refuse(422, "INVALID_REQUEST", "%s", strings.Join(lines, "; "))
	p.Violations = violations
	return p
}

// Discovery is /.well-known/arcade.json. Closed.
type Discovery struct {
	Protocol   string   `json:"protocol"`
	Issuer     string   `json:"issuer" format:"uri"`
	Catalog    string   `json:"catalog" format:"uri"`
	OpenAPI    string   `json:"openapi" format:"uri"`
	AsyncAPI   string   `json:"asyncapi" format:"uri"`
	Keys       string   `json:"keys" format:"uri"`
	MCP        string   `json:"mcp,omitempty" format:"uri"`
	Profiles   []string `json:"profiles"`
	Transports []string `json:"transports"`
	Auth       []string `json:"auth"`
	Regions    []string `json:"regions"`
}

// Status says what a host can do.
type Status struct {
	Name     string `json:"name"`
	Phase    string `json:"phase"`
	Protocol struct {
		Namespace string `json:"namespace"`
		Normative bool   `json:"normative"`
	} `json:"protocol"`
	Capabilities []string `json:"capabilities"`
}

// An Actor is whoever a token stands for.
type Actor struct {
	ID       string   `json:"id"`
	Provider string   `json:"provider" enum:"account,access-key,jwt,local"`
	Scopes   []string `json:"scopes"`
}

// An AccessKey is a token of limited scope and life.
type AccessKey struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Scopes    []string  `json:"scopes"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`
	Token     string    `json:"token,omitempty" doc:"Shown once, when the key is made."`
}

// NewAccessKey asks for a key.
type NewAccessKey struct {
	Name   string   `json:"name" minLength:"1" maxLength:"100"`
	Scopes []string `json:"scopes" minItems:"1" maxItems:"5" enum:"projects:read,projects:write,releases:publish,matches:play,keys:manage"`
	Days   int      `json:"days,omitempty" minimum:"1" maximum:"90" default:"30"`
}

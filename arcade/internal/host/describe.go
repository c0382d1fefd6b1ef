package host

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/route"
)

// A description holds the schemas that check requests, and are published. All
// come from the Go types that the server itself reads and writes.
type description struct {
	api *route.API
	// payloads has the schema of each type of frame.
	payloads map[string]*huma.Schema
	envelope *huma.Schema
}

type anything = json.RawMessage

type ack struct {
	Sequence int `json:"sequence" minimum:"0"`
}

var (
	clientFrames = map[string]any{
		"hello": arcade.Hello{}, "resume": arcade.Resume{}, "action.submit": arcade.Action{}, "ack": ack{},
		"ping": anything{}, "flow.preference": anything{}, "session.close": route.None{},
	}
	serverFrames = map[string]any{
		"welcome": arcade.Welcome{}, "control.granted": arcade.Grant{}, "control.revoked": arcade.Notice{},
		"observation.full": arcade.Observation{}, "observation.delta": arcade.Delta{}, "snapshot": arcade.Snapshot{},
		"event.batch": []arcade.Event{}, "match.transition": arcade.Match{}, "action.result": arcade.Result{},
		"resync.required": arcade.Notice{}, "flow.notice": arcade.Flow{}, "pong": anything{}, "error": arcade.FrameError{}, "goodbye": arcade.Notice{},
	}
	// namedSchemas are served on their own, at /v1/schemas/v0alpha1/<name>.
	namedSchemas = map[string]string{
		"discovery": "Discovery", "game-manifest": "Manifest", "release": "Release", "match": "Match", "replay": "Replay", "problem": "Problem",
		"envelope": "Frame", "observation": "Observation", "action": "Action", "action-result": "Result", "event": "Event", "strategy-script": "Script",
	}
)

func newDescription(routes *route.Server) *description {
	api := route.NewAPI(routes, route.Protocol{
		Prefix:   Prefix,
		Info:     huma.Info{Title: "Common Arcade on Rung", Version: arcade.WireVersion},
		Security: map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer"}},
		MaxBytes: arcade.MaxFrameBytes,
		// Any page may call with a token. Cookies count only from our own.
		Origins: http.Header{
			"Access-Control-Allow-Origin":   {"*"},
			"Access-Control-Allow-Methods":  {"GET, POST, PUT, PATCH, DELETE"},
			"Access-Control-Allow-Headers":  {"Authorization, Content-Type, Idempotency-Key, If-Match"},
			"Access-Control-Expose-Headers": {"X-Request-Id, ETag"},
			"Access-Control-Max-Age":        {"7200"},
		},
	}, word)
	d := &description{api: api, payloads: map[string]*huma.Schema{}, envelope: api.Schema(reflect.TypeFor[arcade.Frame]())}
	for _, frames := range []map[string]any{clientFrames, serverFrames} {
		for kind, payload := range frames {
			d.payloads[kind] = api.Schema(reflect.TypeOf(payload))
			d.payloads[kind].Nullable = false
		}
	}
	return d
}

func (d *description) schemas() map[string]*huma.Schema {
	return d.api.OpenAPI().Components.Schemas.Map()
}

// describeRoute adds what the protocol says of a route.
func (d *description) describeRoute(op Op, operation *huma.Operation) {
	operation.Security = []map[string][]string{{"bearer": {}}}
	if op.Scope == "" {
		operation.Security = append(operation.Security, map[string][]string{})
	} else if op.Scope != AnyScope {
		operation.Description = "Needs the scope " + op.Scope + "."
	}
	for _, name := range op.Query {
		operation.Parameters = append(operation.Parameters, route.Parameter("query", name))
	}
	if op.Header != "" {
		operation.Parameters = append(operation.Parameters, route.Parameter("header", op.Header))
	}
	// In this protocol a list is never null.
	for _, object := range d.schemas() {
		for _, property := range object.Properties {
			property.Nullable = property.Nullable && property.Type != huma.TypeArray
		}
	}
}

// parse is [route.API.Decode] for what comes in no request's body. Its error is a Problem.
func (d *description) parse(text []byte, schema *huma.Schema, into any) error {
	if failure, ok := errors.AsType[*route.Failure](d.api.Decode(text, schema, into)); ok {
		return problemOf(failure)
	}
	return nil
}

type object = map[string]any

// openAPI lists the schemas of frames too, which huma would leave out since no route names them.
func (d *description) openAPI(base string) object {
	document := d.api.OpenAPI()
	return object{
		"openapi": document.OpenAPI, "info": document.Info, "servers": []object{{"url": base}}, "paths": document.Paths,
		"components": object{"schemas": d.schemas(), "securitySchemes": d.api.Security},
	}
}

func (d *description) asyncAPI(base string) object {
	messages := object{}
	operation := func(action string, frames map[string]any) object {
		var references []object
		for _, kind := range slices.Sorted(maps.Keys(frames)) {
			references = append(references, object{"$ref": "#/channels/realtime/messages/" + kind})
			own := object{"type": "object", "properties": object{"type": object{"const": kind}, "payload": d.payloads[kind]}}
			messages[kind] = object{"name": kind, "payload": object{"allOf": []any{d.envelope, own}}}
		}
		return object{"action": action, "channel": object{"$ref": "#/channels/realtime"}, "messages": references}
	}
	protocol, address, _ := strings.Cut(socketURL(base), "://")
	host, _, _ := strings.Cut(address, "/")
	return object{
		"asyncapi": "3.0.0", "info": object{"title": "Common Arcade realtime on Rung", "version": arcade.WireVersion},
		"defaultContentType": "application/json",
		"servers":            object{"host": object{"host": host, "protocol": protocol, "pathname": Prefix}},
		"operations":         object{"fromClient": operation("receive", clientFrames), "fromServer": operation("send", serverFrames)},
		"channels":           object{"realtime": object{"address": "/realtime", "messages": messages}},
		"components":         object{"schemas": d.schemas()},
	}
}

func socketURL(base string) string { return "ws" + strings.TrimPrefix(base, "http") + "/realtime" }

func (d *description) namedSchema(_ context.Context, c *Call, _ route.None) (anything, error) {
	name := c.PathValue("name")
	if name == "game-document" {
		return anything(arcade.DocumentSchema), nil
	}
	if namedSchemas[name] == "" {
		return nil, arcade.Refuse(404, "NOT_FOUND", "The schemas are game-document, %s.", strings.Join(slices.Sorted(maps.Keys(namedSchemas)), ", "))
	}
	text, err := json.Marshal(object{"$schema": "https://json-schema.org/draft/2020-12/schema", "$ref": route.SchemaPrefix + namedSchemas[name], "$defs": d.schemas()})
	return bytes.ReplaceAll(text, []byte(route.SchemaPrefix), []byte("#/$defs/")), err
}

func (s *Server) addDiscovery() {
	serve := func(path, summary string, document func(base string) any) {
		Route(s, Op{Pattern: "GET " + path, Summary: summary}, func(_ context.Context, c *Call, _ route.None) (any, error) { return document(c.baseURL()), nil })
	}
	serve("/openapi.json", "This document", func(base string) any { return s.openAPI(base) })
	serve("/asyncapi.json", "The WebSocket's frames", func(base string) any { return s.asyncAPI(base) })
	serve("/.well-known/jwks.json", "The keys that sign releases", func(string) any { return s.Catalog.Keys() })
	serve("/healthz", "Whether this node answers", func(string) any { return object{"status": "ok"} })
	Route(s, Op{Pattern: "GET /v1/schemas/v0alpha1/{name}", Summary: "A JSON Schema"}, s.namedSchema)
	Route(s, Op{Pattern: "GET /v1/schemas/{name}", Summary: "A JSON Schema of the current version"}, s.namedSchema)

	Route(s, Op{Pattern: "GET /.well-known/arcade.json", Summary: "Discover the host"}, func(_ context.Context, c *Call, _ route.None) (arcade.Discovery, error) {
		base := c.baseURL()
		discovery := arcade.Discovery{
			Protocol: arcade.APIVersion, Issuer: base, Catalog: base + "/v1/games", Keys: base + "/.well-known/jwks.json",
			OpenAPI: base + "/openapi.json", AsyncAPI: base + "/asyncapi.json", MCP: strings.TrimSuffix(base, Prefix) + MCPPath,
			Profiles: []string{
				"base-v1", "turn-based-v1", "simultaneous-v1", "realtime-authoritative-v1", "hidden-information-v1",
				"replay-v1", "generic-controls-v1", "policy-v1", "semantic-presentation-v1",
			},
			Transports: []string{"websocket"}, Auth: []string{"ticket"}, Regions: []string{"local"},
		}
		if s.config.JWTIssuer != "" {
			discovery.Auth = append(discovery.Auth, "oauth2")
		}
		return discovery, nil
	})

	Route(s, Op{Pattern: "GET /v1/status", Summary: "What the host can do"}, func(context.Context, *Call, route.None) (arcade.Status, error) {
		status := arcade.Status{Name: "Rung", Phase: "alpha", Capabilities: []string{
			"games:read", "matches:create", "matchmaking:join", "lobbies:discover", "series:restart", "seats:claim", "sessions:create", "replays:read",
			"test-runs:create", "diagnostics:read",
		}}
		status.Protocol.Namespace = arcade.APIVersion
		return status, nil
	})
}

package host

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

// A description holds the schemas that check requests, and are published. All
// come from the Go types that the server itself reads and writes.
type description struct {
	registry huma.Registry
	paths    map[string]map[string]*huma.Operation
	// payloads has the schema of each type of frame.
	payloads map[string]*huma.Schema
	envelope *huma.Schema
	problem  *huma.Schema
}

const schemaPrefix = "#/components/schemas/"

type anything = json.RawMessage

type ack struct {
	Sequence int `json:"sequence" minimum:"0"`
}

var (
	clientFrames = map[string]any{
		"hello": arcade.Hello{}, "resume": arcade.Resume{}, "action.submit": arcade.Action{}, "ack": ack{},
		"ping": anything{}, "flow.preference": anything{}, "session.close": None{},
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
	pathParameter = regexp.MustCompile(`\{(\w+)\}`)
)

func newDescription() *description {
	d := &description{
		registry: huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer),
		paths:    map[string]map[string]*huma.Operation{}, payloads: map[string]*huma.Schema{},
	}
	d.envelope, d.problem = d.schemaOf(reflect.TypeFor[arcade.Frame]()), d.schemaOf(reflect.TypeFor[arcade.Problem]())
	for _, frames := range []map[string]any{clientFrames, serverFrames} {
		for kind, payload := range frames {
			d.payloads[kind] = d.schemaOf(reflect.TypeOf(payload))
		}
	}
	return d
}

// schemaOf registers a type. In this protocol a list is never null.
func (d *description) schemaOf(t reflect.Type) *huma.Schema {
	schema := d.registry.Schema(t, true, "Body")
	schema.Nullable = false
	for _, object := range d.registry.Map() {
		for _, property := range object.Properties {
			property.Nullable = property.Nullable && property.Type != huma.TypeArray
		}
	}
	return schema
}

// describeRoute returns the schema of the route's body.
func (d *description) describeRoute(op Op, in, out reflect.Type) *huma.Schema {
	method, path, _ := strings.Cut(op.Pattern, " ")
	content := func(schema *huma.Schema) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{"application/json": {Schema: schema}}
	}
	operation := &huma.Operation{Summary: op.Summary, Security: []map[string][]string{{"bearer": {}}}, Responses: map[string]*huma.Response{
		strconv.Itoa(op.Status): {Description: "Done", Content: content(d.schemaOf(out))},
		"default":               {Description: "Refused", Content: content(d.problem)},
	}}
	if op.Scope == "" {
		operation.Security = append(operation.Security, map[string][]string{})
	} else if op.Scope != AnyScope {
		operation.Description = "Needs the scope " + op.Scope + "."
	}
	parameter := func(name, in string) {
		operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: in, Required: in != "query", Schema: &huma.Schema{Type: huma.TypeString}})
	}
	for _, found := range pathParameter.FindAllStringSubmatch(path, -1) {
		parameter(found[1], "path")
	}
	for _, name := range op.Query {
		parameter(name, "query")
	}
	if op.Header != "" {
		parameter(op.Header, "header")
	}
	body := d.schemaOf(in)
	if in != reflect.TypeFor[None]() {
		operation.RequestBody = &huma.RequestBody{Required: true, Content: content(body)}
	}
	if d.paths[path] == nil {
		d.paths[path] = map[string]*huma.Operation{}
	}
	d.paths[path][strings.ToLower(method)] = operation
	return body
}

// parse checks JSON against a schema, and decodes it.
func (d *description) parse(text []byte, schema *huma.Schema, into any) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil || !utf8.Valid(text) {
		return arcade.Invalid(arcade.Violation{Field: "body", Code: "invalid_json", Message: "is not JSON in UTF-8"})
	}
	var result huma.ValidateResult
	huma.Validate(d.registry, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
	var violations []arcade.Violation
	for _, err := range result.Errors {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			field := strings.NewReplacer("[", ".", "]", "").Replace(detail.Location)
			if field == "" {
				field = "body"
			}
			violations = append(violations, arcade.Violation{Field: fmt.Sprintf("%.200s", field), Code: "invalid", Message: detail.Message})
		}
	}
	if violations != nil {
		return arcade.Invalid(violations...)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(text, into)); ok {
		return arcade.Invalid(arcade.Violation{Field: wrong.Field, Code: "invalid", Message: fmt.Sprintf("cannot be this %.40s", wrong.Value)})
	}
	return nil
}

type object = map[string]any

func (d *description) openAPI(base string) object {
	return object{
		"openapi": "3.1.0", "info": object{"title": "Common Arcade on Rung", "version": arcade.WireVersion},
		"servers": []object{{"url": base}}, "paths": d.paths,
		"components": object{"schemas": d.registry.Map(), "securitySchemes": object{"bearer": object{"type": "http", "scheme": "bearer"}}},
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
		"components":         object{"schemas": d.registry.Map()},
	}
}

func socketURL(base string) string { return "ws" + strings.TrimPrefix(base, "http") + "/realtime" }

func (d *description) namedSchema(_ context.Context, c *Call, _ None) (anything, error) {
	name := c.PathValue("name")
	if name == "game-document" {
		return anything(arcade.DocumentSchema), nil
	}
	if namedSchemas[name] == "" {
		return nil, arcade.Refuse(404, "NOT_FOUND", "The schemas are game-document, %s.", strings.Join(slices.Sorted(maps.Keys(namedSchemas)), ", "))
	}
	text, err := json.Marshal(object{"$schema": "https://json-schema.org/draft/2020-12/schema", "$ref": schemaPrefix + namedSchemas[name], "$defs": d.registry.Map()})
	return bytes.ReplaceAll(text, []byte(schemaPrefix), []byte("#/$defs/")), err
}

func (s *Server) addDiscovery() {
	serve := func(path, summary string, document func(base string) any) {
		Route(s, Op{Pattern: "GET " + path, Summary: summary}, func(_ context.Context, c *Call, _ None) (any, error) { return document(c.baseURL()), nil })
	}
	serve("/openapi.json", "This document", func(base string) any { return s.openAPI(base) })
	serve("/asyncapi.json", "The WebSocket's frames", func(base string) any { return s.asyncAPI(base) })
	serve("/.well-known/jwks.json", "The keys that sign releases", func(string) any { return s.Catalog.Keys() })
	serve("/healthz", "Whether this node answers", func(string) any { return object{"status": "ok"} })
	Route(s, Op{Pattern: "GET /v1/schemas/v0alpha1/{name}", Summary: "A JSON Schema"}, s.namedSchema)
	Route(s, Op{Pattern: "GET /v1/schemas/{name}", Summary: "A JSON Schema of the current version"}, s.namedSchema)

	Route(s, Op{Pattern: "GET /.well-known/arcade.json", Summary: "Discover the host"}, func(_ context.Context, c *Call, _ None) (arcade.Discovery, error) {
		base := c.baseURL()
		discovery := arcade.Discovery{
			Protocol: arcade.APIVersion, Issuer: base, Catalog: base + "/v1/games", Keys: base + "/.well-known/jwks.json",
			OpenAPI: base + "/openapi.json", AsyncAPI: base + "/asyncapi.json",
			Profiles: []string{
				"base-v1", "turn-based-v1", "simultaneous-v1", "realtime-authoritative-v1", "hidden-information-v1",
				"replay-v1", "generic-controls-v1", "policy-v1", "semantic-presentation-v1",
			},
			Transports: []string{"websocket"}, Auth: []string{"ticket"}, Regions: []string{"local"},
		}
		if s.config.Issuer != "" {
			discovery.Auth = append(discovery.Auth, "oauth2")
		}
		if s.MCP != "" {
			discovery.MCP = strings.TrimSuffix(base, Prefix) + s.MCP
		}
		return discovery, nil
	})

	Route(s, Op{Pattern: "GET /v1/status", Summary: "What the host can do"}, func(context.Context, *Call, None) (arcade.Status, error) {
		status := arcade.Status{Name: "Rung", Phase: "alpha", Capabilities: []string{
			"games:read", "matches:create", "matchmaking:join", "lobbies:discover", "series:restart", "seats:claim", "sessions:create", "replays:read",
			"test-runs:create", "diagnostics:read",
		}}
		status.Protocol.Namespace = arcade.APIVersion
		return status, nil
	})
}

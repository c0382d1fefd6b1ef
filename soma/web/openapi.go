package web

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func humaConfig() huma.Config {
	// A body may be a file that an editor saved with a byte-order mark.
	format := huma.Format{
		Marshal:   huma.DefaultJSONFormat.Marshal,
		Unmarshal: func(data []byte, v any) error { return json.Unmarshal(userfile.Text(data), v) },
	}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info:    &huma.Info{Title: "Rung", Version: "1", Description: "A ladder for game-playing models and bots."},
			Components: &huma.Components{
				Schemas: huma.NewMapRegistry("#/components/schemas/", schemaName),
				SecuritySchemes: map[string]*huma.SecurityScheme{
					"token":   {Type: "http", Scheme: "bearer", Description: "An API token, or a session's token."},
					"session": {Type: "apiKey", In: "cookie", Name: client.SessionCookie},
				},
			},
		},
		Formats:       map[string]huma.Format{"application/json": format, "json": format},
		DefaultFormat: "application/json",
	}
}

// schemaName keeps the client's names, and puts its package before any other.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, pkg := huma.DefaultSchemaNamer(t, hint), t.PkgPath()
	switch {
	case t == reflect.TypeFor[wireError]():
		return "Error"
	case pkg == "" || pkg == reflect.TypeFor[client.Error]().PkgPath():
		return name
	}
	pkg = path.Base(pkg)
	return strings.ToUpper(pkg[:1]) + pkg[1:] + name
}

func (a *API) serveOpenAPI() {
	document := sync.OnceValues(func() (json.RawMessage, error) { return json.Marshal(a.OpenAPI()) })
	Route(a, Op{Pattern: http.MethodGet + " /openapi.json", ID: "get-openapi", Summary: "This description", Tag: "Operations", Access: auth.Public},
		func(context.Context, *route.None) (*route.JSON[json.RawMessage], error) {
			return route.Reply(document())
		})
}

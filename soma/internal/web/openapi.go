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
	"github.com/rung-ladder/rung/soma/client"
)

func protocol() route.Protocol {
	return route.Protocol{
		Info:       huma.Info{Title: "Rung", Version: "1", Description: "A ladder for game-playing models and bots."},
		SchemaName: schemaName,
		Security: map[string]*huma.SecurityScheme{
			"token":   {Type: "http", Scheme: "bearer", Description: "An API token, or a session's token."},
			"session": {Type: "apiKey", In: "cookie", Name: client.SessionCookie},
		},
	}
}

// schemaName keeps the client's names, and puts its package before any other.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, pkg := huma.DefaultSchemaNamer(t, hint), t.PkgPath()
	if pkg == "" || pkg == reflect.TypeFor[client.Error]().PkgPath() {
		return name
	}
	pkg = path.Base(pkg)
	return strings.ToUpper(pkg[:1]) + pkg[1:] + name
}

// OpenAPI is the description of the ladder's routes, which may be added to by hand.
func (a *API) OpenAPI() *huma.OpenAPI { return a.ladder.OpenAPI() }

func (a *API) serveOpenAPI() {
	document := sync.OnceValues(func() (json.RawMessage, error) { return json.Marshal(a.OpenAPI()) })
	Route(a, Op{Access: auth.Public, Op: route.Op{Pattern: http.MethodGet + " /openapi.json", ID: "get-openapi", Summary: "This description", Tag: "Operations"}},
		func(context.Context, *route.None) (*route.JSON[json.RawMessage], error) {
			return route.Reply(document())
		})
}

package route

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

// SchemaPrefix starts every reference to a schema in a description.
const SchemaPrefix = "#/components/schemas/"

// A Protocol is what sets one API apart from another.
type Protocol struct {
	// Prefix comes before the path of each route, such as "/arcade". The description leaves it out.
	Prefix string
	// Info heads the description.
	Info huma.Info
	// Security has the ways in which a caller may say who they are.
	Security map[string]*huma.SecurityScheme
	// SchemaName names a type in the description. Default [huma.DefaultSchemaNamer].
	SchemaName func(t reflect.Type, hint string) string
	// Origins are the CORS headers of every answer. Nil keeps the pages of other origins out.
	// A preflight is answered by whatever [Server.Handle] has for its path.
	Origins http.Header
	// MaxBytes is the default of [Op.MaxBytes]. Default [DefaultMaxBytes].
	MaxBytes int64
}

// An API is the routes of one protocol, with their description.
type API struct {
	Protocol

	server *Server
	huma   huma.API
	word   func(http.Header, *Failure) (status int, body any)
	// refused is the schema of what word returns.
	refused *huma.Schema
	// latest is the description of the route that was added last.
	latest *huma.Operation
}

// NewAPI adds a protocol to a server. Word is its dialect: it gives the status and the JSON
// body of every failure under the prefix, and may add headers.
func NewAPI[Body any](s *Server, p Protocol, word func(http.Header, *Failure) (status int, body Body)) *API {
	p.MaxBytes = cmp.Or(p.MaxBytes, DefaultMaxBytes)
	if p.SchemaName == nil {
		p.SchemaName = huma.DefaultSchemaNamer
	}
	a := &API{Protocol: p, server: s, word: func(h http.Header, f *Failure) (int, any) { return word(h, f) }}
	schemas := huma.NewMapRegistry(SchemaPrefix, p.SchemaName)
	// huma would describe its own error, which no caller ever gets.
	schemas.RegisterTypeAlias(reflect.TypeFor[huma.ErrorModel](), reflect.TypeFor[Body]())
	// A body may be a file that an editor saved with a byte-order mark.
	format := huma.Format{
		Marshal:   huma.DefaultJSONFormat.Marshal,
		Unmarshal: func(data []byte, v any) error { return json.Unmarshal(userfile.Text(data), v) },
	}
	a.huma = humago.NewWithPrefix(s.Mux, p.Prefix, huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info:           &p.Info,
			Components:     &huma.Components{Schemas: schemas, SecuritySchemes: p.Security},
			OnAddOperation: []huma.AddOpFunc{func(_ *huma.OpenAPI, added *huma.Operation) { a.latest = added }},
		},
		Formats:      map[string]huma.Format{"application/json": format, "json": format},
		Transformers: []huma.Transformer{s.takeOverErrors},
	})
	a.OpenAPI().Servers = nil // Only a request can say where the server is.
	a.refused = a.Schema(reflect.TypeFor[Body]())
	s.apis = append(s.apis, a)
	return a
}

// APIOf returns the API with the longest prefix that a request's path lies under.
func (s *Server) APIOf(r *http.Request) (found *API) {
	for _, a := range s.apis {
		under := a.Prefix == "" || strings.HasPrefix(r.URL.Path, a.Prefix+"/")
		if under && (found == nil || len(a.Prefix) > len(found.Prefix)) {
			found = a
		}
	}
	return found
}

// OpenAPI is the description of the routes, which may be added to by hand.
func (a *API) OpenAPI() *huma.OpenAPI { return a.huma.OpenAPI() }

// Schema adds a type to the description, and returns its schema. Call it before the server serves.
func (a *API) Schema(t reflect.Type) *huma.Schema {
	return a.OpenAPI().Components.Schemas.Schema(t, true, "Body")
}

// allowOrigins adds the CORS headers to an answer, and reports whether there are any.
func (a *API) allowOrigins(w http.ResponseWriter) bool {
	maps.Copy(w.Header(), a.Origins.Clone())
	return a.Origins != nil
}

// NoRoute is the handler for a pattern that catches what no route does. It says
// which methods the path takes, or that there is no such path.
func (s *Server) NoRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := s.Mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != r.Pattern {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		s.Refuse(w, r, refusal.NotFound.New("not_found", "no such route; %s/openapi.json lists them", s.APIOf(r).Prefix))
		return
	}
	methods := strings.Join(allowed, ", ")
	w.Header().Set("Allow", methods)
	s.Refuse(w, r, &Failure{Status: http.StatusMethodNotAllowed, Code: "method_not_allowed", Detail: "this route takes " + methods})
}

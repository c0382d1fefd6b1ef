package promise

import (
	"fmt"
	"strings"
)

// Routes lists an OpenAPI document's operations, parameters, successes and fields.
func Routes(document map[string]any) []string {
	var r routes
	for path, item := range object(document["paths"]) {
		for method, operation := range object(item) {
			r.operation(strings.ToUpper(method)+" "+path, object(operation))
		}
	}
	for name, schema := range object(object(document["components"])["schemas"]) {
		r.schema(name, object(schema))
	}
	return r
}

type routes []string

func (r *routes) operation(route string, operation map[string]any) {
	*r = append(*r, route)
	for _, parameter := range list(operation["parameters"]) {
		if p := object(parameter); p["in"] != "path" {
			r.schema(fmt.Sprintf("%s %s %s", route, p["in"], p["name"]), object(p["schema"]))
		}
	}
	r.content(route+" takes", operation["requestBody"])
	for status, response := range object(operation["responses"]) {
		if strings.HasPrefix(status, "2") {
			r.content(route+" "+status, response)
		}
	}
}

func (r *routes) content(place string, body any) {
	for kind, content := range object(object(body)["content"]) {
		r.schema(place+" "+kind, object(object(content)["schema"]))
	}
}

func (r *routes) schema(place string, schema map[string]any) {
	switch ref, _ := schema["$ref"].(string); {
	case ref != "":
		*r = append(*r, place+": "+ref[strings.LastIndex(ref, "/")+1:])
	case schema["type"] != nil:
		*r = append(*r, fmt.Sprint(place, ": ", schema["type"]))
	default:
		*r = append(*r, place)
	}
	for _, value := range list(schema["enum"]) {
		*r = append(*r, fmt.Sprint(place, " = ", value))
	}
	for name, property := range object(schema["properties"]) {
		r.schema(place+"."+name, object(property))
	}
	if items := object(schema["items"]); items != nil {
		r.schema(place+"[]", items)
	}
}

func object(v any) map[string]any { o, _ := v.(map[string]any); return o }
func list(v any) []any            { l, _ := v.([]any); return l }

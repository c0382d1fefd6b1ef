// Package plugin reads and writes the plugin manifest, which names a
// component's functions and their inputs.
package plugin

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge/internal/tree"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

// ABI is the one world that this host implements.
const ABI = "orion:plugin@1.0.0"

// maxFunctions bounds the self-test, which calls each one.
const maxFunctions = 64

type Manifest struct {
	ABI       string     `json:"abi" toml:"abi"`
	Name      string     `json:"name" toml:"name"`
	Version   string     `json:"version" toml:"version"`
	Component string     `json:"component,omitempty" toml:"component,omitempty"`
	Functions []Function `json:"functions" toml:"functions"`
}

type Function struct {
	Name        string  `json:"name" toml:"name"`
	Description string  `json:"description,omitempty" toml:"description,omitempty"`
	Inputs      []Field `json:"input_fields,omitempty" toml:"input_fields,omitempty"`
}

type Field struct {
	Name       string `json:"name" toml:"name"`
	Kind       string `json:"kind" toml:"kind"`
	Required   bool   `json:"required" toml:"required"`
	TemplateAt bool   `json:"template_at" toml:"template_at"`
}

var (
	dottedLabels = regexp.MustCompile(`^[a-z][a-z0-9-]*(\.[a-z][a-z0-9-]*)+$`)
	fieldName    = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// Parse reads plugin.toml or plugin.json, as file's extension says. The error
// is for text that does not parse; anything else is appended to problems.
func Parse(file string, data []byte, problems *[]refusal.Problem) (Manifest, error) {
	document, err := decode(file, data)
	if err != nil {
		return Manifest{}, err
	}
	root := tree.Root(file, document, problems).Require().Object("abi", "name", "version", "component", "functions")

	var m Manifest
	var ok bool
	if m.ABI, ok = root.Key("abi").Require().Text(); ok && m.ABI != ABI {
		root.Key("abi").Report(tree.Invalid, "%.64q is not supported; this host runs %s", m.ABI, ABI)
	}
	m.Name = readName(root.Key("name").Require())
	m.Version, _ = root.Key("version").Require().Words()
	if m.Component, ok = root.Key("component").Words(); ok && leavesFolder(m.Component) {
		root.Key("component").Report(tree.Invalid, "must be a relative path without ..")
	}
	m.Functions = readFunctions(root.Key("functions").Require(), m.Name)
	return m, nil
}

// decode gives both syntaxes the types of decoded JSON.
func decode(file string, data []byte) (document any, err error) {
	if path.Ext(file) == ".json" {
		err = userfile.JSON(file, data, &document)
		return document, err
	}
	var table userfile.Table
	if err := userfile.TOML(file, data, &table); err != nil {
		return nil, err
	}
	text, err := json.Marshal(table.Value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return rawjson.Decode(text)
}

func leavesFolder(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	return path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..")
}

// readName returns "" for a name that it reports.
func readName(node tree.Node) string {
	name, ok := node.Text()
	switch {
	case !ok:
	case !dottedLabels.MatchString(name):
		node.Report(tree.Invalid, "%.64q is not two or more labels like tb.my-game", name)
	case strings.HasPrefix(name, "orion."):
		node.Report(tree.Invalid, "names under orion are reserved")
	default:
		return name
	}
	return ""
}

func readFunctions(list tree.Node, plugin string) []Function {
	items := list.Items()
	if _, isList := list.Value.([]any); isList && len(items) == 0 {
		list.Report(tree.Required, "needs at least one function")
	}
	if len(items) > maxFunctions {
		list.Report(tree.Invalid, "has %d functions; the most is %d", len(items), maxFunctions)
		return nil
	}
	var functions []Function
	seen := map[string]bool{}
	for _, item := range items {
		item.Object("name", "description", "category", "output_default_root", "input_fields")
		node := item.Key("name").Require()
		name, ok := node.Text()
		switch {
		case !ok:
		case !dottedLabels.MatchString(name):
			node.Report(tree.Invalid, "%.64q has a label that does not match [a-z][a-z0-9-]*", name)
		case plugin != "" && !strings.HasPrefix(name, plugin+"."):
			node.Report(tree.Invalid, "%.64q must start with %q", name, plugin+".")
		case seen[name]:
			node.Report(tree.Duplicate, "%.64q is declared twice", name)
		}
		seen[name] = true
		description, _ := item.Key("description").Text()
		item.Key("category").Words()
		item.Key("output_default_root").OneOf("data", "temp_data", "metadata")
		functions = append(functions, Function{name, description, readFields(item.Key("input_fields"))})
	}
	return functions
}

func readFields(list tree.Node) []Field {
	var fields []Field
	seen := map[string]bool{}
	for _, item := range list.Items() {
		item.Object("name", "kind", "description", "required", "template_at", "resolvable")
		node := item.Key("name").Require()
		name, ok := node.Text()
		switch {
		case !ok:
		case !fieldName.MatchString(name):
			node.Report(tree.Invalid, "%.64q does not match [a-z][a-z0-9_]*", name)
		case name == "output":
			node.Report(tree.Invalid, `"output" is reserved`)
		case seen[name]:
			node.Report(tree.Duplicate, "%.64q is declared twice", name)
		}
		seen[name] = true
		item.Key("kind").Require().OneOf("string", "number", "bool", "object", "array", "any")
		item.Key("description").Text()

		field := Field{Name: name, Required: item.Key("required").Bool(), TemplateAt: item.Key("template_at").Bool()}
		field.Kind, _ = item.Key("kind").Value.(string)
		if item.Key("resolvable").Bool() && field.TemplateAt {
			item.Key("resolvable").Report(tree.Invalid, "excludes template_at")
		}
		fields = append(fields, field)
	}
	return fields
}

// Function returns the function of that label, such as "step".
func (m Manifest) Function(label string) (Function, bool) {
	i := slices.IndexFunc(m.Functions, func(f Function) bool { return f.Name == m.Name+"."+label })
	if i < 0 {
		return Function{}, false
	}
	return m.Functions[i], true
}

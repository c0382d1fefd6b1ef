// Package present compiles a game document's files into one HTML page.
package present

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/samber/lo"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

var (
	//go:embed bridge.js
	bridge string
	//go:embed grid.html
	gridPage string
)

// cdn serves a document's npm dependencies, to the player's browser.
const cdn = "https://esm.sh"

// Policy returns the page's Content-Security-Policy: it may load nothing but its dependencies.
func Policy(doc *arcade.Document) string {
	scripts := "'unsafe-inline' 'unsafe-eval'"
	if len(doc.Dependencies) > 0 {
		scripts += " " + cdn
	}
	return "default-src 'none'; script-src " + scripts + "; style-src 'unsafe-inline'; img-src data: blob:; media-src data: blob:; " +
		"font-src data:; connect-src data: blob:; base-uri 'none'; form-action 'none'"
}

type compiler struct {
	files        map[string]string
	entry        string
	dependencies map[string]string
	head         *html.Node
}

// Compile returns the page. An error names the file and line at fault.
func Compile(doc *arcade.Document) ([]byte, error) {
	c := &compiler{entry: doc.EntryFile, dependencies: doc.Dependencies}
	c.files = lo.Associate(doc.Files, func(file arcade.File) (string, string) { return file.Path, file.Content })
	if doc.IsGrid() {
		look, _ := json.Marshal(map[string]any{"size": doc.BoardSize, "accent": doc.Accent, "background": doc.Background})
		c.entry, c.files = "index.html", map[string]string{"index.html": gridPage, "grid.json": string(look)}
	}
	page, err := html.Parse(strings.NewReader(c.files[c.entry]))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.entry, err)
	}
	for _, node := range slices.Collect(page.Descendants()) {
		if err := c.inline(node); err != nil {
			return nil, err
		}
	}
	arguments, _ := json.Marshal([]any{c.files, c.entry}) // It escapes <, so the text cannot end the script.
	for _, first := range []*html.Node{
		element(atom.Script, fmt.Sprintf("(() => {%s\nbridge(...%s)})()", bridge, arguments)),
		element(atom.Meta, "", html.Attribute{Key: "http-equiv", Val: "Content-Security-Policy"}, html.Attribute{Key: "content", Val: Policy(doc)}),
		element(atom.Meta, "", html.Attribute{Key: "charset", Val: "utf-8"}),
	} {
		c.head.InsertBefore(first, c.head.FirstChild)
	}
	var out bytes.Buffer
	err = html.Render(&out, page)
	return out.Bytes(), err
}

func element(tag atom.Atom, text string, attributes ...html.Attribute) *html.Node {
	node := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String(), Attr: attributes}
	if text != "" {
		node.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	}
	return node
}

func attribute(node *html.Node, key string) string {
	if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == key }); i >= 0 {
		return node.Attr[i].Val
	}
	return ""
}

func replace(old, replacement *html.Node) {
	old.Parent.InsertBefore(replacement, old)
	old.Parent.RemoveChild(old)
}

// inline puts into the page whatever a node refers to.
func (c *compiler) inline(node *html.Node) error {
	switch kind, source := attribute(node, "type"), attribute(node, "src"); {
	case node.DataAtom == atom.Head && c.head == nil:
		c.head = node
	case node.DataAtom == atom.Script && (source != "" || kind == "module" && node.FirstChild != nil):
		return c.inlineScript(node, source, kind == "module")
	case node.DataAtom == atom.Link && attribute(node, "rel") == "stylesheet":
		name, ok := c.resolve(c.entry, attribute(node, "href"))
		if !ok {
			return nil // The policy blocks it, and the game does without.
		}
		_, css, err := c.bundle(fmt.Sprintf("import %q", "/"+name))
		replace(node, element(atom.Style, css))
		return err
	case node.DataAtom == atom.Img && path.Ext(source) == ".svg":
		if name, ok := c.resolve(c.entry, source); ok {
			node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "src" })
			node.Attr = append(node.Attr, html.Attribute{Key: "src", Val: "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(c.files[name]))})
		}
	}
	return nil
}

func (c *compiler) inlineScript(node *html.Node, source string, module bool) error {
	var program string
	if source == "" {
		program = node.FirstChild.Data
	} else if name, ok := c.resolve(c.entry, source); !ok {
		return fmt.Errorf("%s: the script %.200q is not one of the game's files; remote scripts are refused", c.entry, source)
	} else if program = fmt.Sprintf("import %q", "/"+name); !module && c.inlineClassic(node, name) {
		return nil
	}
	script, css, err := c.bundle(program)
	if css != "" {
		c.head.AppendChild(element(atom.Style, css))
	}
	replace(node, element(atom.Script, script, html.Attribute{Key: "type", Val: "module"}))
	return err
}

// inlineClassic keeps a plain script plain, since others may use its globals.
// It reports false for a file that needs bundling.
func (c *compiler) inlineClassic(node *html.Node, name string) bool {
	result := api.Transform(c.files[name], api.TransformOptions{Loader: loaders[path.Ext(name)]})
	code := string(result.Code)
	if len(result.Errors) > 0 || strings.Contains("\n"+code, "\nimport ") || strings.Contains("\n"+code, "\nexport ") || strings.HasSuffix(name, "x") {
		return false
	}
	script := element(atom.Script, code)
	if slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "defer" }) {
		node.Parent.RemoveChild(node)
		c.head.Parent.LastChild.AppendChild(script)
	} else {
		replace(node, script)
	}
	return true
}

// resolve finds the file that a reference in another file means.
func (c *compiler) resolve(from, reference string) (string, bool) {
	address, err := url.Parse(reference)
	if err != nil || address.Scheme != "" || address.Host != "" {
		return "", false
	}
	name := path.Join(path.Dir(from), address.Path)
	if path.IsAbs(address.Path) {
		name = path.Clean(address.Path)[1:]
	}
	stem := strings.TrimSuffix(name, ".js")
	for _, candidate := range []string{name, stem + ".js", stem + ".ts", stem + ".tsx", stem + ".jsx", name + "/index.js", name + "/index.ts", name + "/index.tsx"} {
		if _, ok := c.files[candidate]; ok {
			return candidate, true
		}
	}
	return "", false
}

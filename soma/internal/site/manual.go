package site

import (
	"bytes"
	"html/template"
	"io/fs"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/rung-ladder/rung/docs"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) manual(r *page.Request) (page.Answer, error) {
	return s.view("manual", "Manual", data{"Base": r.Caller.BaseURL}), nil
}

func (s *site) manualPage(r *page.Request) (page.Answer, error) {
	source, err := fs.ReadFile(docs.Pages, strings.TrimSuffix(r.PathValue("name"), ".md")+".md")
	if err != nil {
		return nil, refusal.Unknown("page")
	}
	heading, _, _ := strings.Cut(string(source), "\n")
	body, err := markdown(source, parser.WithAutoHeadingID(), parser.WithASTTransformers(util.Prioritized(manualLinks{}, 0)))
	return s.view("doc", strings.TrimPrefix(heading, "# "), data{"Text": body}), err
}

// markdown renders a page. Without its unsafe option, goldmark leaves out raw HTML and script links.
func markdown(source []byte, options ...parser.Option) (template.HTML, error) {
	var out bytes.Buffer
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	err := goldmark.New(goldmark.WithExtensions(tables), goldmark.WithParserOptions(options...)).Convert(source, &out)
	return template.HTML(out.String()), err
}

// manualLinks leaves only the words of a link into the source tree, or of a
// picture. The site serves neither.
type manualLinks struct{}

func (manualLinks) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	var unserved []ast.Node
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The walker returns no error.
		link, isLink := node.(*ast.Link)
		if entering && (node.Kind() == ast.KindImage || isLink && bytes.HasPrefix(link.Destination, []byte("../"))) {
			unserved = append(unserved, node)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range unserved {
		parent := node.Parent()
		for node.HasChildren() {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
		parent.RemoveChild(parent, node)
	}
}

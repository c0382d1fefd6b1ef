// Package docs holds the manual, which every server shows under /docs.
package docs

import "embed"

// Pages holds the manual's pages, in Markdown.
//
//go:embed *.md
var Pages embed.FS

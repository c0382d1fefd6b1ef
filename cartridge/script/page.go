package script

import (
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/internal/present"
)

// Page compiles a document's presentation into one HTML page, and returns it
// with the Content-Security-Policy that it carries. The page is the author's
// code: show it only in a frame that is sandboxed without allow-same-origin.
func Page(doc *arcade.Document) (page []byte, policy string, err error) {
	page, err = present.Compile(doc)
	return page, present.Policy(doc), err
}

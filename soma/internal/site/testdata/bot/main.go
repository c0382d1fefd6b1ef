// Command bot rides straight on in Light Cycles and logs markup. On a board of
// thirteen rows it garbles its first answer, which is a strike.
package main

import (
	"bufio"
	"os"
	"strings"
)

func main() {
	os.Stderr.WriteString("log<img src=x onerror=alert(1)></pre>\n")
	views := bufio.NewScanner(os.Stdin)
	views.Buffer(nil, 1<<20)
	for first := true; views.Scan(); first = false {
		if first && strings.Contains(views.Text(), `"size":[13,`) {
			os.Stdout.WriteString("<b>not JSON</b>\n")
		} else {
			os.Stdout.WriteString("[\"-\"]\n")
		}
	}
}

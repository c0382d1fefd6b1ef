// A program that is silent for three turns and then does as its vice says. Tests
// overwrite the vice in the built module.
package main

import (
	"bufio"
	"os"
	"time"
)

var (
	vice  = "vice=......"
	hoard [][]byte
)

func main() {
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 1<<20)
	for turn := 0; in.Scan(); turn++ {
		os.Stderr.WriteString("thinking\n")
		for turn >= 3 && vice[5] != '.' {
			switch vice[5:] {
			case "sleeps":
				time.Sleep(time.Hour)
			case "floods":
				os.Stdout.WriteString("[][][][][][][][][][][][][][][][]")
			case "exits ":
				os.Exit(3)
			case "hoards":
				hoard = append(hoard, make([]byte, 8<<20))
			}
		}
		os.Stdout.WriteString("[]\n")
	}
}

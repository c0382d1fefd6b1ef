// Package lines is the loop of a program: one view in, one answer out.
package lines

import (
	"bufio"
	"os"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// Serve answers each line of standard input until it ends.
func Serve(answer func(view guest.Value, w *guest.Writer)) {
	in := bufio.NewReaderSize(os.Stdin, 64<<10)
	for {
		line, err := in.ReadString('\n')
		if err != nil {
			return
		}
		view, err := guest.Parse(line)
		if err == nil {
			var w guest.Writer
			answer(view, &w)
			_, err = os.Stdout.Write(append(w.Bytes(), '\n'))
		}
		if err != nil {
			_, _ = os.Stderr.WriteString(err.Error() + "\n")
			os.Exit(1)
		}
	}
}

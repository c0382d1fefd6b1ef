// A program that does what each view says.
package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"
)

var sink [][]byte

func main() {
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 1<<20)
	for turn := 1; in.Scan(); turn++ {
		order, rest, _ := strings.Cut(in.Text(), " ")
		n, _ := strconv.Atoi(rest)
		switch order {
		case "turn":
			fmt.Println(turn)
		case "length":
			fmt.Print(len(rest), "\r\n")
		case "random":
			fmt.Println(rand.Uint64())
		case "clock":
			fmt.Println(time.Now().UnixNano())
		case "sleep":
			time.Sleep(time.Duration(n) * time.Millisecond)
			fmt.Println("rested")
		case "spin":
			for {
			}
		case "flood":
			for {
				fmt.Println(strings.Repeat("x", 1000))
			}
		case "chatter":
			fmt.Println("thinking\n1")
		case "log":
			fmt.Fprint(os.Stderr, strings.Repeat("e", n))
			fmt.Println("logged")
		case "eat":
			for {
				sink = append(sink, make([]byte, 1<<20))
			}
		case "file":
			_, err := os.ReadFile("secret")
			fmt.Println(err != nil, len(os.Environ()))
		case "last":
			fmt.Println("bye")
			return
		case "exit":
			os.Exit(n)
		}
	}
}

// A program that does what each view says.
package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var sink [][]byte

//go:wasmimport rung fuel_left
func fuelLeft() int64

//go:wasmimport rung bank_left
func bankLeft() int64

//go:wasmimport rung throw
func throw(message string)

//go:wasmimport rung call
func call(request string) int64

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
		case "read":
			data, err := os.ReadFile(rest)
			fmt.Println(string(data), err)
		case "write":
			fmt.Println(os.WriteFile(rest, nil, 0o600))
		case "list":
			fmt.Println(filepath.Glob(rest))
		case "arguments":
			fmt.Println(os.Args)
		case "left": // in tens of milliseconds
			fmt.Println((fuelLeft()+1e7)/2e7, (bankLeft()+1e7)/2e7)
		case "think":
			time.Sleep(time.Duration(n) * time.Millisecond)
			for fuelLeft() > 1e6 {
			}
			fmt.Println("thought")
		case "throw":
			fmt.Println("half an answer")
			throw(rest)
		case "call":
			fmt.Println(min(call(rest), 1))
		case "die":
			throw(rest)
			os.Exit(1)
		case "last":
			fmt.Println("bye")
			return
		case "exit":
			os.Exit(n)
		}
	}
}

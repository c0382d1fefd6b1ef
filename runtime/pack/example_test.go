package pack_test

import (
	"context"
	"fmt"

	"github.com/rung-ladder/rung/runtime/pack"
)

func ExampleProgram() {
	const command = "\x00asm\x01\x00\x00\x00" +
		"\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x07\x0a\x01\x06_start\x00\x00\x0a\x04\x01\x02\x00\x0b"
	const debugging = "\x00\x16\x0a.debug_str/home/a/bot"

	program, err := pack.Program(context.Background(), []byte(command+debugging))
	fmt.Println(string(program) == command, err)
	// Output: true <nil>
}

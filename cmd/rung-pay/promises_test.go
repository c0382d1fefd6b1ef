package main

import (
	"testing"

	"github.com/rung-ladder/rung/internal/promise"
)

func TestPromisedCommands(t *testing.T) {
	promise.Keep(t, "rung-pay.txt", promise.Commands(rootCommand()))
}

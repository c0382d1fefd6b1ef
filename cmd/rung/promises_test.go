package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/rung-ladder/rung/internal/promise"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestPromisedCommands(t *testing.T) {
	promise.Keep(t, "rung.txt", promise.Commands(rootCommand()))
}

func TestPromisedGoNames(t *testing.T) {
	t.Parallel()
	names, err := promise.Names(testenv.Root(t))
	if err != nil {
		t.Fatal(err)
	}
	promise.Keep(t, "go.txt", names)
}

func TestPromisedRoutes(t *testing.T) {
	t.Parallel()
	l := startLadder(t, somatest.Options{NoWorker: true})
	for record, path := range map[string]string{"http.txt": "/openapi.json", "arcade.txt": "/arcade/openapi.json"} {
		response, err := http.Get(l.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		var document map[string]any
		err = json.NewDecoder(response.Body).Decode(&document)
		if response.Body.Close(); err != nil {
			t.Fatal(err)
		}
		promise.Keep(t, record, promise.Routes(document))
	}
}

func TestPromisedMigrations(t *testing.T) {
	var digests []string
	for _, dir := range []string{"internal/store/migrations", "arcade/pay/internal/records/migrations"} {
		files, err := os.ReadDir(testenv.Root(t, dir))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			text, err := os.ReadFile(testenv.Root(t, dir, file.Name()))
			if err != nil {
				t.Fatal(err)
			}
			digests = append(digests, fmt.Sprintf("%s sha256:%x", file.Name(), sha256.Sum256(text)))
		}
	}
	promise.Keep(t, "migrations.txt", digests)
}

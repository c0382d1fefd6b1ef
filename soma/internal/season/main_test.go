package season_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type table = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

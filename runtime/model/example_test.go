package model_test

import (
	"fmt"
	"log"
	"os"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

// The nano baseline of Ants sends its one ant toward the food on its right.
func Example() {
	const folder = "../../cartridge/games/ants/baselines/nano/"
	graph, err := os.ReadFile(folder + "model.onnx")
	if err != nil {
		log.Fatal(err)
	}
	manifest, err := os.ReadFile(folder + "manifest.json")
	if err != nil {
		log.Fatal(err)
	}
	m, err := model.Load(graph, manifest, "")
	if err != nil {
		log.Fatal(err)
	}
	head, err := model.ParseHead([]byte(`{"kind": "units", "units": "mine", "size": "size", "choices": ["N", "E", "S", "W", "-"]}`))
	if err != nil {
		log.Fatal(err)
	}

	view := `{"size": [24, 24], "mine": [[5, 5]], "ids": [0], "foes": [], "food": [[5, 8]], "hills": [],
		"water": {"rle": [0, 576]}, "vis": {"rle": [1, 576]}}`
	action, _, err := m.NewSeat().Act([]byte(view), head, terms.Terms{}, nil, nil)
	fmt.Println(string(action), err)
	// Output: ["E"] <nil>
}

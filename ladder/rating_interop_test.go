//go:build interop

package ladder

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

func TestInteropRatingsMatchOpenSkill(t *testing.T) {
	type match struct {
		Before []rating `json:"before"`
		Ranks  []int    `json:"ranks"`
	}
	matches, rng := make([]match, 5000), rand.New(rand.NewPCG(4, 4))
	for i := range matches {
		matches[i].Before, matches[i].Ranks = randomMatch(rng)
	}
	input, _ := json.Marshal(matches)
	python := exec.Command(testenv.Tool(t, "py/bin/python"), "testdata/rate.py")
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	output, err := python.Output()
	var theirs [][]rating
	if err != nil || json.Unmarshal(output, &theirs) != nil || len(theirs) != len(matches) {
		t.Fatalf("openskill: %v: %.200s", err, output)
	}
	worst := 0.0
	for i, m := range matches {
		for seat, ours := range defaultRules().Rating.rate(m.Before, m.Ranks) {
			gap := max(math.Abs(ours.Mu-theirs[i][seat].Mu), math.Abs(ours.Sigma-theirs[i][seat].Sigma))
			if worst = max(worst, gap); !(gap <= 1e-9) {
				t.Fatalf("%+v, seat %d: got %v, openskill gives %v", m, seat, ours, theirs[i][seat])
			}
		}
	}
	t.Logf("largest difference: %g", worst)
}

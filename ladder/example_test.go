package ladder_test

import (
	"fmt"

	"github.com/rung-ladder/rung/ladder"
)

func ExampleRatingParams_Rate() {
	p := ladder.DefaultRatingParams()
	for _, r := range p.Rate([]ladder.Rating{p.Prior(), p.Prior()}, []int{1, 2}) {
		fmt.Printf("%.2f ± %.2f, shown as %.2f\n", r.Mu, r.Sigma, r.Shown())
	}
	// Output:
	// 27.64 ± 8.07, shown as 3.44
	// 22.36 ± 8.07, shown as -1.83
}

package sandbox

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestALogKeepsItsFirstReportsWhereverTheyFall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		l, flood := log{most: 2000}, 1+random.IntN(1500)
		text := func(i int) string { return fmt.Sprintf("Traceback %d\n%s\n", i, strings.Repeat("e", 60)) }
		for i := range 8 {
			l.write([]byte(strings.Repeat("x", random.IntN(flood))))
			l.write([]byte(text(i)))
			l.keepLatest()
		}
		got := string(l.bytes())
		for i := range mostReports {
			if strings.Count(got, text(i)) != 1 || len(got) > l.most {
				t.Fatalf("want report %d once, in at most %d bytes:\n%s", i, l.most, got)
			}
		}
	}
}

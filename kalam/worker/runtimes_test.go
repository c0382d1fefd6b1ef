package worker

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestCompilingAheadWaitsForTheFirstMatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a activity
		want := func(after time.Duration, underWay bool, when string) {
			t.Helper()
			if time.Sleep(after); a.underWay() != underWay {
				t.Errorf("%s it is under way: %v", when, !underWay)
			}
		}
		end := a.begin(false)
		want(time.Minute, false, "in a long check")
		end()
		want(settleTime/2, false, "just after it")
		want(settleTime, true, "with nothing to do")
		end = a.begin(true)
		want(time.Minute, false, "in its first match")
		end()
		defer a.begin(true)()
		want(settleTime/2, false, "before that is rated")
		want(settleTime, true, "in its second")
	})
}

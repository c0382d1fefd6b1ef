package frames

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/soma/client"
)

func TestARangeHoldsExactlyItsTurns(t *testing.T) {
	const last = 250
	cache := New(func(_ context.Context, _ uuid.UUID, from, to int, yield func(int, []byte) error) (err error) {
		for turn := min(from, last); turn <= min(to, last) && err == nil; turn++ {
			err = yield(turn, []byte(strconv.Itoa(turn)))
		}
		return err
	}, 1<<20, 1)
	for _, span := range [][2]int{{7, 7}, {0, 99}, {0, 5}, {1, 99}, {99, 100}, {100, 100}, {50, 230}, {200, 999}, {0, 999}, {999, 999}} {
		answer, err := cache.Range(t.Context(), uuid.Nil, span[0], span[1])
		if err != nil {
			t.Fatal(span, err)
		}
		zip, err := gzip.NewReader(bytes.NewReader(answer))
		if err != nil {
			t.Fatal(span, err)
		}
		var got client.Frames
		err = json.NewDecoder(zip).Decode(&got)
		if from, to := min(span[0], last), min(span[1], last); err != nil || got.From != from || got.To != to || len(got.Frames) != to-from+1 {
			t.Fatalf("%v gives %d frames from %d to %d, %v", span, len(got.Frames), got.From, got.To, err)
		}
		for i, frame := range got.Frames {
			if string(frame) != strconv.Itoa(got.From+i) {
				t.Errorf("%v has the frame %s at turn %d", span, frame, got.From+i)
			}
		}
	}
}

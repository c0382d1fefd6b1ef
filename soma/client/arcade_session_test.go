package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

func TestPlayAnswersAgainWhenTheHostWasBusy(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	// Each line is what the host says once the client has sent a frame.
	script := [][][2]string{
		{{"welcome", `{}`}, {"observation.full", `{"legalActions":[1]}`}, {"match.transition", `{"id":"m","status":"running","ownershipEpoch":1}`}},
		{{"action.result", `{"disposition":"rejected","code":"RATE_LIMITED"}`}},
		{{"match.transition", `{"id":"m","status":"completed"}`}},
	}
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer conn.CloseNow()
		for _, frames := range script {
			if _, _, err := conn.Read(ctx); err != nil {
				return
			}
			for _, frame := range frames {
				_ = conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"type":%q,"payload":%s}`, frame[0], frame[1])) // The client reports a loss.
			}
		}
	}))
	defer host.Close()

	session := &LiveSession{arcade: NewArcade(host.URL, Options{}), url: host.URL}
	if err := session.open(ctx, "hello", arcade.Hello{}); err != nil {
		t.Fatal(err)
	}
	match, err := session.Play(ctx, func(seen arcade.Observation) json.RawMessage { return seen.LegalActions[0] })
	if err != nil || match.Status != arcade.Completed {
		t.Errorf("the match is %s: %v", match.Status, err)
	}
}

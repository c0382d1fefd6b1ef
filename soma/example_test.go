package soma_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/soma"
)

// A server is an http.Handler, so a program of yours can mount it.
func Example() {
	pool := storetest.ForExample() // Any *pgxpool.Pool that owns its database.
	server, err := soma.New(context.Background(), soma.Config{DB: pool})
	if err != nil {
		log.Fatal(err)
	}

	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/v1/games", nil))
	fmt.Println(answer.Code, answer.Body)
	// Output: 200 {"games":[]}
}

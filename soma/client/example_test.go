package client_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/soma"
	"github.com/rung-ladder/rung/soma/client"
)

func Example() {
	ctx := context.Background()
	ladder, err := soma.New(ctx, soma.Config{DB: storetest.ForExample()})
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(ladder)
	defer server.Close()

	visitor := client.New(server.URL, client.Options{})
	_, err = visitor.Me(ctx)
	fmt.Println(client.StatusOf(err))

	session, err := visitor.SignUp(ctx, client.NewUser{Credentials: client.Credentials{Handle: "ada", Password: "a long enough password"}})
	if err != nil {
		log.Fatal(err)
	}
	me, err := client.New(server.URL, client.Options{Token: session.Token}).Me(ctx)
	fmt.Println(me.Handle, err)
	// Output:
	// 401
	// ada <nil>
}

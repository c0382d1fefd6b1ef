package soma_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestARestartKeepsTheAdminAccountShut(t *testing.T) {
	t.Parallel()
	for name, shut := range map[string]func(context.Context, *client.Client) error{
		"suspended": func(ctx context.Context, ada *client.Client) error {
			_, err := ada.ChangeUser(ctx, "admin", client.UserChange{Suspended: new(true)})
			return err
		},
		"demoted": func(ctx context.Context, ada *client.Client) error {
			_, err := ada.ChangeUser(ctx, "admin", client.UserChange{Role: "competitor"})
			return err
		},
		"deleted": func(ctx context.Context, ada *client.Client) error { return ada.DeleteUser(ctx, "admin") },
	} {
		t.Run(name, func(t *testing.T) {
			l, ctx := somatest.Start(t, somatest.Options{NoWorker: true}), t.Context()
			holding := func(token string) *client.Client { return client.New(l.URL, client.Options{Token: token}) }
			isAdmin := func(c *client.Client) bool { _, err := c.Users(ctx, client.UserQuery{}); return err == nil }
			_, link, _ := strings.Cut(must(l.Admin.ResetLink(ctx, "admin")).URL, "token=")
			session, ada := holding(must(l.Anonymous.RedeemLink(ctx, link, somatest.Password)).Token), l.User(t, "ada")
			must(l.Admin.ChangeUser(ctx, "ada", client.UserChange{Role: "admin"}))
			must(0, shut(ctx, ada))

			again := somatest.Start(t, somatest.Options{NoWorker: true, DB: l.DB})
			if again.AdminToken != "" || isAdmin(l.Admin) || isAdmin(session) {
				t.Fatal("a restart gave the account its powers back")
			}

			recovered := holding(must(soma.RecoverAdmin(ctx, l.DB.Pool)))
			if !isAdmin(recovered) || isAdmin(l.Admin) || isAdmin(session) {
				t.Error("the new token is not the only way in")
			}
			refused(t, failure(l.Anonymous.SignIn(ctx, "admin", somatest.Password)), "wrong_password")
			lines := must(ada.AuditLog(ctx, client.Page{})).Lines
			if !slices.ContainsFunc(lines, func(line client.AuditLine) bool { return line.Action == "user.recover" && line.Subject == "admin" }) {
				t.Errorf("the recovery left no line: %+v", lines)
			}
		})
	}
}

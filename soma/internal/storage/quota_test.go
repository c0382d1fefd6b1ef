package storage_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/storage"
)

func TestEveryAccountHasAQuotaThatAnAdminCanChange(t *testing.T) {
	l, ctx := start(t, duel, brief, nil), t.Context()
	first, second := padded(1, 1<<20), padded(2, 1<<20)
	size := int64(len(first.Program))
	must(l.submit(l.ada, "first", first))
	if use := must(l.ada.MyStorage(ctx)); use != (client.Storage{UsedBytes: size, EntryBytes: size, QuotaBytes: 10 << 30}) {
		t.Fatalf("%+v", use)
	}

	l.post("/admin/storage", l.AdminToken, url.Values{"gib": {"0.001953125"}}).want(t, http.StatusSeeOther, "")
	stored := l.count("artifacts")
	refused(l.submit(l.ada, "second", second))(t, "storage_quota", "uses 1.0 MiB of its storage quota of 2.0 MiB")
	if l.count("artifacts") != stored || must(l.ada.MyStorage(ctx)).UsedBytes != size {
		t.Error("what passed the quota was stored, or counted")
	}
	l.get("/me/account", l.token).want(t, http.StatusOK, "1\u00a0MiB of 2\u00a0MiB used")
	must(l.submit(l.User(t, "bob"), "second", padded(3, 1<<20)))

	must(l.Admin.SetQuota(ctx, client.QuotaChange{Handle: "ADA", Bytes: new(2 * size)}))
	must(l.submit(l.ada, "second", second))
	l.get("/admin/storage?handle=ada", l.AdminToken).want(t, http.StatusOK, "2\u00a0MiB of 2\u00a0MiB used")
	l.get("/admin/storage?handle=nobody", l.AdminToken).want(t, http.StatusOK, "No account has that handle")
	l.post("/admin/storage", l.AdminToken, url.Values{"gib": {"NaN"}}).want(t, http.StatusUnprocessableEntity, "a number of GiB")
	if line := must(l.Admin.AuditLog(ctx, client.Page{})).Lines[0]; line.Action != "user.quota" || !strings.Contains(string(line.Detail), fmt.Sprint(2*size)) {
		t.Errorf("%+v", line)
	}

	for _, handle := range []string{"ada", ""} {
		must(l.Admin.SetQuota(ctx, client.QuotaChange{Handle: handle}))
	}
	if use := must(l.Admin.Storage(ctx, "ada")); use.OwnQuota || use.QuotaBytes != storage.DefaultQuota {
		t.Errorf("%+v", use)
	}
	refused(l.Admin.SetQuota(ctx, client.QuotaChange{Handle: "nobody"}))(t, "unknown_user", "")
}

func TestParallelUploadsCannotPassTheQuota(t *testing.T) {
	t.Parallel()
	pool, ctx := storetest.New(t).Pool, t.Context()
	must(pool.Exec(ctx, "INSERT INTO storage_quotas VALUES ('ada', 300)"))
	var uploads sync.WaitGroup
	var kept atomic.Int32
	for seed := range byte(16) {
		uploads.Go(func() {
			if storage.Keep(ctx, pool, "ada", blobs.FileOf(noise(seed, 100))) == nil {
				kept.Add(1)
			}
		})
	}
	uploads.Wait()
	if stored := must(pool.Exec(ctx, "SELECT FROM artifacts")).RowsAffected(); kept.Load() != 3 || stored != 3 {
		t.Errorf("there is room for 3, and %d were taken and %d stored", kept.Load(), stored)
	}
}

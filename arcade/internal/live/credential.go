package live

import (
	"context"
	"maps"
	"slices"

	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

// An admission says that a table may hold tickets or sessions of a credential.
// The host keeps them, so that it need not wait for every table's lock to know.
type admission struct {
	table      *Table
	credential string
}

func (h *Host) admit(t *Table, credential string) {
	if credential == "" || h.config.Ended == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.admitted[admission{t, credential}] = struct{}{}
}

// expelEnded ends the tickets and sessions of credentials that are no longer good.
func (h *Host) expelEnded(ctx context.Context) error {
	h.mu.Lock()
	maps.DeleteFunc(h.admitted, func(a admission, _ struct{}) bool { return h.tables[a.table.Match.ID] != a.table })
	tables := map[string][]*Table{}
	for a := range h.admitted {
		tables[a.credential] = append(tables[a.credential], a.table)
	}
	h.mu.Unlock()
	if len(tables) == 0 {
		return nil
	}
	ended, err := h.config.Ended(ctx, slices.Collect(maps.Keys(tables)))
	for _, credential := range ended {
		for _, t := range tables[credential] {
			h.work.Go(func() { t.expel(credential) })
		}
	}
	return err
}

// vet ends a credential's tickets and sessions now, if it is no longer good.
// find names the credential, under the table's lock.
func (t *Table) vet(ctx context.Context, find func() string) error {
	t.mu.Lock()
	credential := find()
	t.mu.Unlock()
	if credential == "" || t.host.config.Ended == nil {
		return nil
	}
	ended, err := t.host.config.Ended(ctx, []string{credential})
	if len(ended) > 0 {
		t.expel(credential)
	}
	return err
}

func (t *Table) expel(credential string) {
	_ = t.do(func() error { // A table that has closed keeps no sessions.
		t.host.mu.Lock()
		delete(t.host.admitted, admission{t, credential})
		t.host.mu.Unlock()
		maps.DeleteFunc(t.tickets, func(_ string, unused *ticket) bool { return unused.credential == credential })
		for _, s := range t.sessions {
			if s.credential != credential {
				continue
			}
			delete(t.sessions, s.id)
			if s.link != nil {
				notice := message("error", arcade.FrameError{Code: "CONTROL_REVOKED", Detail: "The token that opened this session has expired or been revoked."})
				t.staged = append(t.staged, delivery{s.link, []socket.Message{notice}, &socket.Closed{Reason: "authentication_required"}})
				t.disconnect(s)
			}
		}
		return nil
	})
}

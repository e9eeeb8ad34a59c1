package sessions

import (
	"context"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// A Holder describes an open session, on any server.
type Holder struct {
	Store, Key string
	Server     string
	Since      time.Time
	Here       bool // Server is this one
	Beating    bool // Server's heartbeat is current; if not, it has probably died
}

// Holders lists the open sessions by store and key.
func (m *Manager) Holders(ctx context.Context) ([]Holder, error) {
	stores, err := m.db.Backend().Spaces(ctx, backend.KindLease)
	if err != nil {
		return nil, err
	}
	beats, err := m.db.ScanAll(ctx, heartbeats, backend.Span{KeysOnly: true})
	if err != nil {
		return nil, err
	}
	beating := map[string]bool{m.server: true}
	for _, row := range beats {
		beating[row.Key] = true
	}
	var holders []Holder
	for _, store := range stores {
		rows, err := m.db.ScanAll(ctx, backend.KindLease.Space(store), backend.Span{})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			holder, err := m.holder(store, row)
			if err != nil {
				return nil, err
			}
			holder.Beating = beating[holder.Server]
			holders = append(holders, holder)
		}
	}
	return holders, nil
}

// HolderOf describes the session that is open on one key, if any is.
func (m *Manager) HolderOf(ctx context.Context, store, key string) (holder Holder, held bool, err error) {
	row, err := m.db.Backend().Read(ctx, backend.KindLease.Space(store).Ref(key))
	if err != nil || !row.Exists() {
		return holder, false, err
	}
	if holder, err = m.holder(store, row); err != nil {
		return holder, false, err
	}
	beat, err := m.db.Backend().Read(ctx, heartbeats.Ref(holder.Server))
	holder.Key, holder.Beating = key, holder.Here || beat.Exists()
	return holder, err == nil, err
}

func (m *Manager) holder(store string, row backend.Row) (Holder, error) {
	l, err := persist.ParseRecord[lease](row)
	return Holder{Store: store, Key: row.Key, Server: l.Server, Since: time.UnixMilli(l.Since), Here: l.Server == m.server}, err
}

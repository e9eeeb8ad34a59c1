package catalog

import (
	"context"
	"errors"
	"fmt"

	"moudserver/persist/backend"
)

// Notify implements backend.Backend.
func (b *Backend) Notify(ctx context.Context, notice backend.Notice) error {
	if size := len(notice.Topic) + len(notice.Payload); size > backend.MaxNotice {
		return fmt.Errorf("a notice takes %d bytes, and at most %d are allowed", size, backend.MaxNotice)
	}
	_, err := b.notices.do(ctx, notice)
	return err
}

func (b *Backend) sendNotices(group []*call[backend.Notice, struct{}]) error {
	ctx, cancel := context.WithTimeout(b.life.ctx, bulkPatience)
	defer cancel()
	err := b.driver.Notify(ctx, asks(group))
	if errors.Is(err, ErrNoAnswer) {
		// A notice may be lost, but is never heard twice.
		return fmt.Errorf("the notice may not have been sent: %s", err.Error())
	}
	return err
}

// listen reports how its first attempt went, and if that went well keeps
// listening until the Backend is closed.
func (b *Backend) listen(first chan<- error) {
	var delay backoff
	connected := false
	ready := func() {
		if first != nil {
			first <- nil
		} else {
			b.log.Info("the catalog is back")
			b.Deliver(backend.Notice{})
		}
		first, connected, delay = nil, true, 0
	}
	for delay.wait(b.life.ctx) {
		err := b.driver.Listen(b.life.ctx, ready, b.Deliver)
		if first != nil {
			first <- err
			return
		}
		if connected && b.life.ctx.Err() == nil {
			b.log.Warn("lost the catalog; store calls wait while it is reconnected", "error", err)
		}
		connected = false
	}
}

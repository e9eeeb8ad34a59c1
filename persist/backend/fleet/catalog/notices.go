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

func (b *Backend) sendNotices(notices []backend.Notice) ([]struct{}, error) {
	ctx, cancel := context.WithTimeout(b.workers.ctx, normalTimeout)
	defer cancel()
	err := b.driver.Notify(ctx, notices)
	if errors.Is(err, ErrNoAnswer) {
		// A notice may be lost, but must not arrive twice, so this error is not a transient one.
		return nil, fmt.Errorf("the notice may not have been sent: %s", err.Error())
	}
	return make([]struct{}, len(notices)), err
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
	for delay.wait(b.workers.ctx) {
		err := b.driver.Listen(b.workers.ctx, ready, b.Deliver)
		if first != nil {
			first <- err
			return
		}
		if connected && b.workers.ctx.Err() == nil {
			b.log.Warn("lost the catalog; store calls wait while it is reconnected", "error", err)
		}
		connected = false
	}
}

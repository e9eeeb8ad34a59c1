package sessions

import (
	"context"
	"sync"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// A server keeps all its leases with one heartbeat row. A missing heartbeat does not
// prove it dead: a server that wants one of its keys leaves a probe in its inbox, and
// takes the key if the probe is unanswered after probeGrace. So a dead server's
// keys are free after heartbeatTTL + probeGrace, and one that still reads its
// inbox or saves keeps them, as does one that was only waiting out an outage.
const (
	heartbeatEvery = time.Second
	heartbeatTTL   = 2 * time.Second
	probeGrace     = 1500 * time.Millisecond
	probeEvery     = 50 * time.Millisecond
	probeTTL       = time.Hour

	// outageGrace is how long after its own trouble with the catalog a server
	// takes nobody for dead. The others need that time to connect again.
	outageGrace = 3 * time.Second

	// maintenanceTimeout keeps one hung call from silencing a server for long.
	maintenanceTimeout = time.Second
)

var heartbeats = backend.KindServer.Space("heartbeats")

func probeRef(server string) backend.Ref { return inbox(server).Ref("probe") }

// liveness sends this server's heartbeat, and decides whether others are dead.
// Its intervals are on the monotonic clock, so skew between servers is harmless.
type liveness struct {
	manager *Manager
	db      *persist.DB

	mu         sync.Mutex
	beatAt     time.Time              // when the last heartbeat that committed was sent
	failing    bool                   // the last heartbeat or read of the inbox failed
	failAt     time.Time              // when one last did, or first worked again
	unanswered map[string]backend.Rev // for each server found dead, the probe it never answered
}

func (l *liveness) beat(ctx context.Context) {
	for ctx.Err() == nil {
		sent := time.Now()
		ok := l.maintain(ctx, func(ctx context.Context) error {
			_, err := l.db.Backend().Commit(ctx, []backend.Write{{Ref: heartbeats.Ref(l.manager.server), Expect: backend.AnyRev, Value: []byte("true"), TTL: heartbeatTTL}})
			return err
		})
		if !ok {
			backend.Pause(ctx, probeEvery)
			continue
		}
		l.mu.Lock()
		l.beatAt = sent
		l.mu.Unlock()
		backend.Pause(ctx, heartbeatEvery-time.Since(sent))
	}
}

// maintain makes one background call, and reports whether it succeeded.
func (l *liveness) maintain(ctx context.Context, call func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(ctx, maintenanceTimeout)
	defer cancel()
	failed := call(ctx) != nil
	l.mu.Lock()
	defer l.mu.Unlock()
	if failed || l.failing {
		l.failing, l.failAt = failed, time.Now()
	}
	return !failed
}

// appendProbeAnswer makes a save answer any probe while the heartbeats do not get through.
func (l *liveness) appendProbeAnswer(writes []backend.Write) []backend.Write {
	if !l.db.Fleet() {
		return writes
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.beatAt) < heartbeatTTL {
		return writes
	}
	return append(writes, remove(probeRef(l.manager.server)))
}

// proveDead returns checks that hold only while server stays silent, or nil if it lives.
func (l *liveness) proveDead(ctx context.Context, server string) ([]backend.Write, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.db.Limits().Timeout+outageGrace, persist.ErrTimeout)
	defer cancel()
	var probe backend.Rev
	var silence time.Duration
	for {
		asked := time.Now()
		beat, err := l.db.Backend().Read(ctx, heartbeats.Ref(server))
		if err != nil || beat.Exists() {
			return nil, err
		}
		row, err := l.db.Backend().Read(ctx, probeRef(server))
		switch {
		case err != nil:
			return nil, err
		case probe != backend.Absent && row.Rev != probe:
			return nil, nil
		case row.Exists():
			probe = row.Rev
		default:
			if probe, err = l.sendProbe(ctx, server); err != nil {
				return nil, err
			}
		}
		if l.probeExpired(server, probe, silence) {
			return []backend.Write{
				{Ref: heartbeats.Ref(server), Op: backend.OpCheck, Expect: backend.Absent},
				{Ref: probeRef(server), Op: backend.OpCheck, Expect: probe},
			}, nil
		}
		if !backend.Pause(ctx, probeEvery) {
			return nil, context.Cause(ctx)
		}
		// Time in which the catalog, or this server, stood still is not held against the other.
		silence += min(time.Since(asked), 4*probeEvery)
	}
}

// sendProbe returns the revision of the new probe, or Absent if another server was first.
func (l *liveness) sendProbe(ctx context.Context, server string) (backend.Rev, error) {
	l.manager.joinFleet()
	rev, err := l.db.Backend().Commit(ctx, []backend.Write{{Ref: probeRef(server), Expect: backend.Absent, Value: []byte("true"), TTL: probeTTL}})
	if err != nil {
		return backend.Absent, ignoreConflict(err)
	}
	l.manager.wake(server)
	return rev, nil
}

// probeExpired reports whether server has had long enough to answer a probe.
func (l *liveness) probeExpired(server string, probe backend.Rev, silence time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if probe == backend.Absent || time.Since(l.failAt) < outageGrace {
		return false
	}
	if silence >= probeGrace {
		l.unanswered[server] = probe
	}
	return l.unanswered[server] == probe
}

package persist

import (
	"context"
	"sync"
	"time"

	"moudserver/persist/backend"
)

// A server keeps all its leases with one heartbeat row. A missing heartbeat is
// only grounds for asking: a newcomer leaves a probe in the server's inbox, and
// takes its keys once the probe has lain there for probeGrace. So a dead server's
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

	// upkeepTimeout keeps one hung call from silencing a server for long.
	upkeepTimeout = time.Second
)

var heartbeats = backend.KindServer.Space("heartbeats")

func probeRef(server string) backend.Ref { return inbox(server).Ref("probe") }

// presence shows the fleet that this server lives, and judges whether others do.
// Its intervals are on the monotonic clock, so skew between servers is harmless.
type presence struct {
	db     *DB
	server string
	begin  func() // starts the heartbeat and the inbox; later calls do nothing

	mu      sync.Mutex
	beatAt  time.Time              // when the last heartbeat that landed was sent
	failing bool                   // the last heartbeat or read of the inbox failed
	failAt  time.Time              // when one last did, or first worked again
	ignored map[string]backend.Rev // for each server found dead, the probe it never answered
}

func newPresence(t *sessionTable) *presence {
	p := &presence{db: t.db, server: t.server, ignored: map[string]backend.Rev{}}
	p.begin = sync.OnceFunc(func() {
		if t.db.Fleet() {
			t.db.Go(p.beat)
			t.db.Go(t.serveInbox)
		}
	})
	return p
}

func (p *presence) beat(ctx context.Context) {
	for ctx.Err() == nil {
		sent := time.Now()
		ok := p.upkeep(ctx, func(ctx context.Context) error {
			_, err := p.db.backend.Commit(ctx, []backend.Write{{Ref: heartbeats.Ref(p.server), Expect: backend.AnyRev, Value: []byte("true"), TTL: heartbeatTTL}})
			return err
		})
		if !ok {
			backend.Pause(ctx, probeEvery)
			continue
		}
		p.mu.Lock()
		p.beatAt = sent
		p.mu.Unlock()
		backend.Pause(ctx, heartbeatEvery-time.Since(sent))
	}
}

// upkeep makes one background call, and reports whether it succeeded.
func (p *presence) upkeep(ctx context.Context, call func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(ctx, upkeepTimeout)
	defer cancel()
	failed := call(ctx) != nil
	p.mu.Lock()
	defer p.mu.Unlock()
	if failed || p.failing {
		p.failing, p.failAt = failed, time.Now()
	}
	return !failed
}

// appendAnswer makes a save answer any probe while the heartbeats do not get through.
func (p *presence) appendAnswer(writes []backend.Write) []backend.Write {
	if !p.db.Fleet() {
		return writes
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.beatAt) < heartbeatTTL {
		return writes
	}
	return append(writes, backend.Write{Ref: probeRef(p.server), Op: backend.OpDelete, Expect: backend.AnyRev})
}

// proveDead returns checks that hold only while server stays silent, or nil if it lives.
func (p *presence) proveDead(ctx context.Context, server string) ([]backend.Write, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.db.Limits().Timeout+outageGrace, ErrTimeout)
	defer cancel()
	var probe backend.Rev
	var silence time.Duration
	for {
		asked := time.Now()
		beat, err := p.db.backend.Read(ctx, heartbeats.Ref(server))
		if err != nil || beat.Exists() {
			return nil, err
		}
		row, err := p.db.backend.Read(ctx, probeRef(server))
		switch {
		case err != nil:
			return nil, err
		case probe != backend.Absent && row.Rev != probe:
			return nil, nil
		case row.Exists():
			probe = row.Rev
		default:
			if probe, err = p.sendProbe(ctx, server); err != nil {
				return nil, err
			}
		}
		if p.hasIgnored(server, probe, silence) {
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

// sendProbe returns the revision of the new probe, or Absent if another newcomer was first.
func (p *presence) sendProbe(ctx context.Context, server string) (backend.Rev, error) {
	p.begin()
	rev, err := p.db.backend.Commit(ctx, []backend.Write{{Ref: probeRef(server), Expect: backend.Absent, Value: []byte("true"), TTL: probeTTL}})
	if err != nil {
		return backend.Absent, unlessConflict(err)
	}
	p.db.hurry(server)
	return rev, nil
}

// hasIgnored reports whether server has had long enough to answer a probe.
func (p *presence) hasIgnored(server string, probe backend.Rev, silence time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if probe == backend.Absent || time.Since(p.failAt) < outageGrace {
		return false
	}
	if silence >= probeGrace {
		p.ignored[server] = probe
	}
	return p.ignored[server] == probe
}

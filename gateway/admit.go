package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"moudserver/gateway/identity"
	"moudserver/runtime/players"
	"moudserver/runtime/wire"
)

// A refusal is an error that the client caused, and is the reason of its kick.
// After any other error the client may try again.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// overLimit returns a refusal that names the setting to raise.
func overLimit(what, key string, limit int) error {
	return refuse("%s: the limit is %d, set by %s under [limits] in place.toml", what, limit, key)
}

const crossOriginRefused = "pages from this origin may not connect; allow it with --origin"

// connect upgrades a request and seats its client. The rest of the connection runs on
// a new goroutine, so that the stack and buffers of the request are freed.
func (s *Server) connect(w http.ResponseWriter, r *http.Request) {
	address, limits := s.policy.clientAddress(r), s.world.Config().Limits.ClientLimits
	crossOrigin := !s.policy.allowsOrigin(r)
	if crossOrigin && s.world.Redeem == nil {
		s.logRefusal("refused a connection", address, crossOriginRefused)
		http.Error(w, crossOriginRefused, http.StatusForbidden)
		return
	}
	if s.sockets.add(address, 1) > limits.ConnectionsPerAddress {
		s.sockets.add(address, -1)
		reason := overLimit("too many connections from one address", "connectionsPerAddress", limits.ConnectionsPerAddress).Error()
		s.logRefusal("refused a connection", address, reason)
		http.Error(w, reason, http.StatusTooManyRequests)
		return
	}
	c := &conn{server: s, address: address, limits: limits}
	if c.upgrade(w, r) != nil || !s.register(c) {
		s.sockets.add(address, -1)
		if c.socket.Conn != nil {
			c.socket.Close()
		}
		return
	}

	seat, welcome, err := s.admit(c, (&url.URL{Host: r.Host}).Hostname(), crossOrigin)
	if err != nil {
		c.fail(err)
		c.open(nil)
		return
	}
	c.open(welcome)
	go c.receive(seat)
}

// admit reads a client's hello, seats the player that it proves to be, and returns the welcome frame.
func (s *Server) admit(c *conn, host string, crossOrigin bool) (Seat, []byte, error) {
	hello, err := c.readHello(min(requestTimeout, time.Duration(c.limits.IdleSeconds)*time.Second))
	if err != nil {
		return nil, nil, err
	}
	if crossOrigin && hello.Ticket == "" {
		return nil, nil, refuse(crossOriginRefused)
	}
	ctx, cancel := context.WithTimeout(s.ctx, answerTimeout)
	defer cancel()

	var seat Seat
	who, err := s.identify(ctx, hello)
	if err == nil {
		who.Host = host
		seat, err = s.join(ctx, who, c)
	}
	// The token's secret, the name and a ban are all writes that the answer would reveal.
	if gate := s.world.DB.Gate(); gate.Wait(ctx, gate.Mark()) != nil {
		err = errors.New("earlier writes have not been saved")
	}
	if err != nil {
		if seat != nil {
			seat.Leave()
		}
		if _, refused := errors.AsType[refusal](err); !refused && !errors.Is(err, players.ErrStopping) && s.ctx.Err() == nil {
			s.logRefusal("a player could not join, and may try again", c.address, err.Error())
		}
		return nil, nil, err
	}
	return seat, wire.WelcomeFrame(wire.Welcome{
		Version: wire.Version,
		ID:      who.ID,
		Name:    who.Name,
		Token:   who.token,
		World:   s.world.Config().Name,
		Rate:    c.limits.MessagesPerSecond,
		Timeout: c.limits.IdleSeconds,
	}), nil
}

func (c *conn) readHello(timeout time.Duration) (*wire.Greeting, error) {
	late := time.AfterFunc(timeout, c.drop)
	defer late.Stop()
	message, err := c.read()
	switch {
	case err != nil:
		return nil, err
	case message.Kind != wire.Hello:
		return nil, refuse("the first frame must be a hello, not %s", message.Kind)
	case message.Greeting.Version != wire.Version:
		return nil, refuse("this server speaks version %d of the protocol, not %d", wire.Version, message.Greeting.Version)
	}
	return message.Greeting, nil
}

// A candidate is a client whose identity has been verified, and who has no seat yet.
type candidate struct {
	players.Identity
	token   string // for a guest
	renamed bool
}

func (s *Server) identify(ctx context.Context, hello *wire.Greeting) (who candidate, err error) {
	wanted := hello.Name
	switch {
	case hello.Ticket != "" && s.world.Redeem == nil:
		return who, refuse("this server is not part of a fleet, and takes no tickets")
	case hello.Ticket != "":
		if who.Identity, err = s.world.Redeem(ctx, hello.Ticket); err != nil {
			return who, refusal{err}
		}
		return who, nil
	case hello.JWT != "" && s.policy.accounts == nil:
		return who, refuse("this server takes no JWTs; give it a key with --jwt-key-file")
	case hello.JWT != "":
		account, err := s.policy.accounts.Verify(hello.JWT)
		if err != nil {
			return who, refusal{err}
		}
		who.ID, wanted = account.ID, account.Name
	case s.policy.noGuests:
		return who, refuse("this game needs an account; sign in first")
	default:
		s.guests.Refresh(ctx)
		if who.ID, who.token, err = s.guests.Admit(hello.Token); err != nil {
			return who, refusal{err}
		}
	}
	known, err := identity.Name(ctx, s.world.DB.Backend(), who.ID)
	who.Name = cmp.Or(identity.CleanName(wanted), known)
	who.renamed = who.Name != known
	return who, err
}

func (s *Server) join(ctx context.Context, who candidate, c *conn) (Seat, error) {
	seat, err := s.world.Join(ctx, who.Identity, c)
	if _, banned := errors.AsType[*players.Ban](err); banned {
		return nil, refusal{err}
	} else if errors.Is(err, players.ErrFull) {
		return nil, refuse("%w: maxPlayers in place.toml is %d", err, s.world.Config().MaxPlayers)
	} else if err != nil {
		return nil, err
	}
	// Only now, so that a client that is refused writes nothing.
	if who.renamed {
		err = identity.SetName(ctx, s.world.DB.Backend(), who.ID, who.Name)
	}
	return seat, err
}
